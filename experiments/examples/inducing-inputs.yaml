# How the sparse bound approaches the full one, for each way of choosing inducing inputs.
version: 1

datasets:
  wine: wine.csv
split: {type: holdout, repeats: 3}

methods:
  full: {inference: variational_logit}
  sparse:
    inference:
      type: variational_logit
      inducing: {sweep: [4, 8, 16]}
      selector: {sweep: [random, pivoted, greedy, {type: greedy, criterion: d1}]}
    tune: {from: full}

metrics: [log_evidence, error_rate, log_loss]
