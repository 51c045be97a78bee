# Ranks my_component against Laplace's method, EP and the exact answer.
plugin_path: build

datasets:
  pima: {file: pima-train.csv, test: pima-test.csv}
  ripley: ripley-synth-train.csv
split: {type: k_fold, folds: 3}

# The methods with `from: ep` share its hyperparameters, and so describe one posterior.
methods:
  my_component: {type: my_component, tune: {type: cross_validation, grid: {width: [0.5, 1, 2, 4]}}}
  laplace: {type: gp, likelihood: probit, inference: laplace, tune: {from: ep}}
  ep: {type: gp, likelihood: probit, inference: ep}
  exact: {type: gp, likelihood: probit, inference: orthant, tune: {from: ep}}

reference: exact
metrics: [log_loss, error_rate, information_bits]
