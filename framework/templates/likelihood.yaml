# Ranks my_component against probit under Laplace's method, EP and exact inference.
plugin_path: build

datasets:
  pima: {file: pima-train.csv, test: pima-test.csv}
  ripley: ripley-synth-train.csv
split: {type: k_fold, folds: 3}

# The methods with `from: ep` share its hyperparameters, so the likelihoods are compared under one prior.
methods:
  my_component: {type: gp, likelihood: my_component, inference: ep, tune: {from: ep}}
  laplace: {type: gp, likelihood: probit, inference: laplace, tune: {from: ep}}
  ep: {type: gp, likelihood: probit, inference: ep}
  exact: {type: gp, likelihood: probit, inference: orthant, tune: {from: ep}}

reference: exact
metrics: [log_evidence, error_rate, log_loss, information_bits]
