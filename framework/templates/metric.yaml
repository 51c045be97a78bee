# Ranks Laplace's method, EP and the exact answer by my_component.
plugin_path: build

datasets:
  pima: {file: pima-train.csv, test: pima-test.csv}
  ripley: ripley-synth-train.csv
split: {type: k_fold, folds: 3}

# The methods with `from: ep` share its hyperparameters, and so describe one posterior.
methods:
  laplace: {type: gp, likelihood: probit, inference: laplace, tune: {from: ep}}
  ep: {type: gp, likelihood: probit, inference: ep}
  exact: {type: gp, likelihood: probit, inference: orthant, tune: {from: ep}}

reference: exact
metrics: [my_component, log_loss, error_rate]
