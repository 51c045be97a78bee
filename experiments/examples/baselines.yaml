# A Gaussian process beside its rivals, on two classes and on three.
version: 1

datasets:
  sonar: sonar.csv
  wine: wine.csv
split: {type: k_fold, folds: 3}

methods:
  gp: {type: gp}
  svm:
    type: svm
    tune: {type: cross_validation, folds: 3, grid: {cost: [1, 10], kernel.lengthscale: [4, 8]}}
  least_squares: {type: least_squares}
  nearest_neighbour: {type: nearest_neighbour}
  bayesian_linear: {type: bayesian_linear}
  gaussian_classifier: {type: gaussian_classifier, shrinkage: 0.2}
  perceptron: {type: perceptron}

metrics: [error_rate, information_bits, brier_score, auc, calibration_error]
