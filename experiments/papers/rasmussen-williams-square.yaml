# Rasmussen and Williams (2006), figure 3.5: how the length scale shapes the decision boundary. The book lists
# no points, so our 20 are made up to its description: two classes in the unit square, each with a lone
# point among the other's. They are also the test rows.
version: 1

datasets:
  square: {file: rasmussen-williams-square.csv, test: rasmussen-williams-square.csv}

methods:
  laplace:
    likelihood: logit
    inference: laplace
    kernel: {type: squared_exponential, variance: 9, lengthscale: {sweep: [0.1, 0.2, 0.3]}}
    tune: none
    standardize: false

metrics: [log_evidence, error_rate]

report:
  automatic: false
  figures:
    - {type: predictive, at: {kernel.lengthscale: 0.1}, range: [[0, 1], [0, 1]], title: "Figure 3.5b: l = 0.1"}
    - {type: predictive, at: {kernel.lengthscale: 0.2}, range: [[0, 1], [0, 1]], title: "Figure 3.5c: l = 0.2"}
    - {type: predictive, at: {kernel.lengthscale: 0.3}, range: [[0, 1], [0, 1]], title: "Figure 3.5d: l = 0.3"}

expect:
  - {dataset: square, method: laplace, at: {kernel.lengthscale: 0.1}, metric: error_rate, value: 0, within: 0.001,
     source: "section 3.7.1, no errors"}
  - {dataset: square, method: laplace, at: {kernel.lengthscale: 0.3}, metric: error_rate, value: 0.1, within: 0.001,
     source: "section 3.7.1, the two lone points"}
