# Rasmussen and Williams (2006), section 3.7.4: the ten USPS digits at the evidence maximum of figure 3.11, and the
# rival methods. It needs over 2 GB of memory.
version: 1

datasets:
  usps: {file: usps-train.csv.gz, test: usps-test.csv.gz, fetch: "scripts/fetch-data usps"}

methods:
  laplace:
    likelihood: softmax
    inference: laplace
    # log l = 2.35 and log sf = 2.6; the variance is sf^2.
    kernel: {type: squared_exponential, lengthscale: 10.485569724727576, variance: 181.27224187515122}
    tune: none
    standardize: false
  nearest_neighbour: {type: nearest_neighbour, standardize: false}
  linear: {type: bayesian_linear, likelihood: softmax, intercept: false, variance: 1, standardize: false}
  # The book has C = 1 and l = 5. Its result follows only if that l is of exp(-r^2 / l^2), here and on two digits,
  # so we divide it by sqrt(2). The literal reading is kept for comparison.
  svm: &svm {type: svm, cost: 1, kernel: {lengthscale: 3.5355}, probabilities: false, standardize: false}
  svm_literal: {<<: *svm, kernel: {lengthscale: 5}}

metrics: [log_evidence, information_bits, error_rate]

# The tolerances are the book's rounding. Both of its evidences are ours with the fraction dropped.
expect:
  - {dataset: usps, method: laplace, metric: log_evidence, value: -1018.73, within: 0.01,
     source: "recomputed; the book has -1018"}
  - {dataset: usps, method: laplace, metric: information_bits, value: 2.66, within: 0.005,
     source: "recomputed; the book has 2.67"}
  - {dataset: usps, method: laplace, metric: error_rate, value: 0.031, within: 0.0005, source: "section 3.7.4"}
  - {dataset: usps, method: nearest_neighbour, metric: information_bits, value: 2.98, within: 0.005,
     source: "section 3.7.4"}
  - {dataset: usps, method: nearest_neighbour, metric: error_rate, value: 0.030, within: 0.0005,
     source: "section 3.7.4"}
  - {dataset: usps, method: linear, metric: log_evidence, at_least: -1340, at_most: -1339,
     source: "section 3.7.4 has -1339"}
  - {dataset: usps, method: linear, metric: information_bits, value: 2.95, within: 0.005, source: "section 3.7.4"}
  - {dataset: usps, method: linear, metric: error_rate, value: 0.057, within: 0.0005, source: "section 3.7.4"}
  - {dataset: usps, method: svm, metric: error_rate, value: 0.022, within: 0.0005, source: "section 3.7.4"}
