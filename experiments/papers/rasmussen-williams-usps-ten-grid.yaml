# Rasmussen and Williams (2006), figure 3.11: softmax Laplace on the ten USPS digits, over a grid.
# rasmussen-williams-usps-rivals.yaml checks the figure's maximum at full size, where one cell takes minutes.
#
# The default is smaller: 4 x 4 points, trained on a fifth of the training digits and tested on the others. So
# only the figure's shape is expected. For the book's partition, on the grid of figure 3.7, add
#   --set datasets.usps.test=usps-test.csv.gz
#   --set 'methods.laplace.kernel.lengthscale={sweep: {from: 3.004166, to: 164.0219, count: 17, scale: log}}'
#   --set 'methods.laplace.kernel.variance={sweep: {from: 0.449329, to: 26903.19, count: 23, scale: log}}'
version: 1

datasets:
  usps: {file: usps-train.csv.gz, fetch: "scripts/fetch-data usps"}
split: {type: holdout, test_fraction: 0.8}

methods:
  laplace:
    likelihood: softmax
    inference: laplace
    kernel:
      type: squared_exponential
      # log l from 1.35 to 4.35.
      lengthscale: {sweep: {from: 3.857426, to: 77.47846, count: 4, scale: log}}
      # log sf from 0.1 to 3.85; the variance is sf^2.
      variance: {sweep: {from: 1.221403, to: 2208.348, count: 4, scale: log}}
    tune: none
    standardize: false

metrics: [log_evidence, information_bits, error_rate]

report:
  automatic: false
  figures:
    - {type: contours, metric: log_evidence}
    - {type: contours, metric: information_bits}
    - {type: contours, metric: error_rate}

expect:
  # The book's maximum, at log l = 2.35 and log sf = 2.6, is above its four neighbours.
  - {dataset: usps, method: laplace, at: &peak {kernel.lengthscale: 10.4856, kernel.variance: 181.272},
     minus: {method: laplace, at: {kernel.lengthscale: 3.85743, kernel.variance: 181.272}}, metric: log_evidence,
     at_least: 0, source: "figure 3.11a"}
  - {dataset: usps, method: laplace, at: *peak,
     minus: {method: laplace, at: {kernel.lengthscale: 28.5027, kernel.variance: 181.272}}, metric: log_evidence,
     at_least: 0, source: "figure 3.11a"}
  - {dataset: usps, method: laplace, at: *peak,
     minus: {method: laplace, at: {kernel.lengthscale: 10.4856, kernel.variance: 14.8797}}, metric: log_evidence,
     at_least: 0, source: "figure 3.11a"}
  - {dataset: usps, method: laplace, at: *peak,
     minus: {method: laplace, at: {kernel.lengthscale: 10.4856, kernel.variance: 2208.35}}, metric: log_evidence,
     at_least: 0, source: "figure 3.11a"}
  # From there, a longer length scale gives more information, and yet more errors.
  - {dataset: usps, method: laplace, at: *peak,
     minus: {method: laplace, at: {kernel.lengthscale: 28.5027, kernel.variance: 181.272}}, metric: information_bits,
     at_most: 0, source: "figure 3.11b"}
  - {dataset: usps, method: laplace, at: *peak,
     minus: {method: laplace, at: {kernel.lengthscale: 28.5027, kernel.variance: 181.272}}, metric: error_rate,
     at_most: 0, source: "figure 3.11c"}
