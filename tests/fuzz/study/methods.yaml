version: 1
seed: {sweep: [1, 2]}
definitions: {se: &se {type: squared_exponential, lengthscale: {value: 2, bounds: [1, 9]}}}
datasets: {a: {file: iris.csv, drop: 1, missing: impute, delimiter: comma}}
split: {type: k_fold, folds: 2}
methods:
  a: {kernel: {type: sum, terms: [*se, linear]}, inference: laplace}
  b: {kernel: {type: sum, terms: [{<<: *se}, linear]}, inference: {type: variational_logit, inducing: 5}, tune: {from: a}}
  c: {type: svm, tune: {type: cross_validation, grid: {cost: [1, 2]}}}
reference: {median: [a, b]}
metrics: {e: error_rate, z: log_evidence}
time_limit: 5
expect: [{dataset: a, method: a, minus: b, at: {seed: 1}, metric: e, at_most: 1}]
