# Laplace's method and expectation propagation against the exact answer, on five real data sets.
version: 1
seed: 1

datasets:
  pima: {file: pima-train.csv, test: pima-test.csv}  # its own test set replaces the split
  crabs: crabs.csv
  sonar: sonar.csv
  ionosphere: ionosphere.csv
  breast_cancer: breast-cancer-wisconsin.csv

split: {type: k_fold, folds: 5}

# EP tunes a squared exponential kernel within each training set. The others take its
# hyperparameters, so all three describe the same posterior.
methods:
  laplace: {type: gp, likelihood: probit, inference: laplace, tune: {from: ep}}
  ep: {type: gp, likelihood: probit, inference: ep}
  exact: {type: gp, likelihood: probit, inference: {type: orthant, target_error: 0.02}, tune: {from: ep}}

reference: exact
metrics: [log_evidence, error_rate, log_loss, information_bits]
