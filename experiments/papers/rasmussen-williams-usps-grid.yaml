# Rasmussen and Williams (2006), figures 3.7 and 3.8, panels a, b and d: USPS digits 3 against 5 over a
# 17 x 23 grid. The book does not state the grid's end points. We assume steps of 0.25 through the optima
# that it quotes, which gives nearly all of its printed error counts.
version: 1

datasets:
  usps: {file: usps-3v5-train.csv.gz, test: usps-3v5-test.csv.gz, fetch: "scripts/fetch-data usps"}

methods:
  laplace: &grid
    likelihood: probit
    inference: laplace
    kernel:
      type: squared_exponential
      # log l from 1.1 to 5.1.
      lengthscale: {sweep: {from: 3.0041660239464334, to: 164.0219072999017, count: 17, scale: log}}
      # log sf from -0.4 to 5.1; the variance is sf^2.
      variance: {sweep: {from: 0.44932896411722156, to: 26903.18607429754, count: 23, scale: log}}
    tune: none
    standardize: false
  ep:
    <<: *grid
    inference: ep

metrics: [log_evidence, information_bits, error_rate]

report:
  automatic: false
  figures:
    - {type: contours, metric: log_evidence, levels: [-200, -160, -130, -115, -105, -100, -95, -92]}
    - {type: contours, metric: information_bits, levels: [0.25, 0.5, 0.7, 0.8, 0.84, 0.86, 0.88]}
    - {type: contours, metric: error_rate, levels: [0.022, 0.025, 0.03, 0.035, 0.04, 0.05, 0.1]}

# The tolerances are the book's rounding.
expect:
  - {dataset: usps, method: laplace, over: max, metric: log_evidence, value: -99, within: 0.5, source: "figure 3.7a"}
  - {dataset: usps, method: laplace, at: {kernel.lengthscale: 17.2878, kernel.variance: 109.947},
     metric: log_evidence, value: -99, within: 0.5, source: "figure 3.7a, at 2.85 and 2.35"}
  - {dataset: usps, method: ep, over: max, metric: log_evidence, value: -90, within: 0.5, source: "figure 3.8a"}
  - {dataset: usps, method: ep, at: {kernel.lengthscale: 13.4637, kernel.variance: 3640.95}, metric: log_evidence,
     value: -90, within: 0.5, source: "figure 3.8a, at 2.6 and 4.1"}
  - {dataset: usps, method: laplace, over: max, metric: information_bits, value: 0.84, within: 0.005,
     source: "figure 3.7b, highest contour"}
  - {dataset: usps, method: ep, over: max, metric: information_bits, value: 0.89, within: 0.005,
     source: "figure 3.8b, highest contour"}
  # Counts of errors among 773, to half an error: the fewest, two corners and the best evidence.
  - {dataset: usps, method: laplace, over: min, metric: error_rate, value: 0.01940, within: 0.00065,
     source: "figure 3.7d, 15 errors"}
  - {dataset: usps, method: laplace, at: {kernel.lengthscale: 3.00417, kernel.variance: 0.449329}, metric: error_rate,
     value: 0.02717, within: 0.00065, source: "figure 3.7d, 21 errors"}
  - {dataset: usps, method: laplace, at: {kernel.lengthscale: 164.022, kernel.variance: 26903.2}, metric: error_rate,
     value: 0.03881, within: 0.00065, source: "figure 3.7d, 30 errors"}
  - {dataset: usps, method: laplace, at: {kernel.lengthscale: 17.2878, kernel.variance: 109.947}, metric: error_rate,
     value: 0.02846, within: 0.00065, source: "figure 3.7d, 22 errors"}
  - {dataset: usps, method: ep, over: min, metric: error_rate, value: 0.02070, within: 0.00065,
     source: "figure 3.8d, 16 errors"}
  - {dataset: usps, method: ep, at: {kernel.lengthscale: 3.00417, kernel.variance: 0.449329}, metric: error_rate,
     value: 0.02717, within: 0.00065, source: "figure 3.8d, 21 errors"}
  - {dataset: usps, method: ep, at: {kernel.lengthscale: 164.022, kernel.variance: 26903.2}, metric: error_rate,
     value: 0.03622, within: 0.00065, source: "figure 3.8d, 28 errors"}
  - {dataset: usps, method: ep, at: {kernel.lengthscale: 13.4637, kernel.variance: 3640.95}, metric: error_rate,
     value: 0.02717, within: 0.00065, source: "figure 3.8d, 21 errors"}
