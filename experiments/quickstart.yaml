# Laplace's method against expectation propagation on five real data sets.
version: 1
seed: 1

datasets:
  pima: {file: pima-train.csv, test: pima-test.csv}  # its own test set replaces the split
  crabs: crabs.csv
  sonar: sonar.csv
  ionosphere: ionosphere.csv
  breast_cancer: breast-cancer-wisconsin.csv

split: {type: k_fold, folds: 10}

# Each method tunes a squared exponential kernel on its own evidence, within each training set.
methods:
  laplace: {type: gp, likelihood: probit, inference: laplace}
  ep: {type: gp, likelihood: probit, inference: ep}

metrics: [log_evidence, error_rate, log_loss, information_bits]
