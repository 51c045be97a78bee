# The ten USPS digits, by the methods of Rasmussen and Williams (2006), section 3.7.4.
# The data is not bundled: see experiments/data/README.md.
version: 1

datasets:
  usps: {file: usps-train.csv.gz, test: usps-test.csv.gz}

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
  svm: {type: svm, cost: 1, kernel: {lengthscale: 5}, probabilities: false, standardize: false}

metrics: [log_evidence, information_bits, error_rate]

# The book rounds its figures, and gives the evidences as whole numbers.
expect:
  - {dataset: usps, method: laplace, metric: log_evidence, value: -1018.73, within: 0.01, source: "recomputed; the book has -1018"}
  - {dataset: usps, method: laplace, metric: information_bits, value: 2.67, within: 0.02, source: section 3.7.4}
  - {dataset: usps, method: laplace, metric: error_rate, value: 0.031, within: 0.002, source: section 3.7.4}
  - {dataset: usps, method: nearest_neighbour, metric: information_bits, value: 2.98, within: 0.02, source: section 3.7.4}
  - {dataset: usps, method: nearest_neighbour, metric: error_rate, value: 0.030, within: 0.002, source: section 3.7.4}
  - {dataset: usps, method: linear, metric: log_evidence, value: -1339, within: 2, source: section 3.7.4}
  - {dataset: usps, method: linear, metric: information_bits, value: 2.95, within: 0.02, source: section 3.7.4}
  - {dataset: usps, method: linear, metric: error_rate, value: 0.057, within: 0.002, source: section 3.7.4}
  - {dataset: usps, method: svm, metric: error_rate, value: 0.022, within: 0.002, source: section 3.7.4}
