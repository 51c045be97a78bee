# Rasmussen and Williams (2006), figure 3.12: the exact evidence and test information of USPS digits 3
# against 5, beside EP's. The grid is that of rasmussen-williams-usps-grid.yaml. The book used annealed
# importance sampling, and this uses the guided orthant sampler.
version: 1

datasets:
  usps: {file: usps-3v5-train.csv.gz, test: usps-3v5-test.csv.gz, fetch: "scripts/fetch-data usps"}

methods:
  ep: &grid
    likelihood: probit
    inference: ep
    kernel:
      type: squared_exponential
      # log l from 1.1 to 5.1.
      lengthscale: {sweep: {from: 3.0041660239464334, to: 164.0219072999017, count: 17, scale: log}}
      # log sf from -0.4 to 5.1; the variance is sf^2.
      variance: {sweep: {from: 0.44932896411722156, to: 26903.18607429754, count: 23, scale: log}}
    tune: none
    standardize: false
  exact:
    <<: *grid
    inference: {type: orthant, samples: 1024, target_error: 0.05}

reference: exact
metrics: [log_evidence, information_bits]

report:
  automatic: false
  figures:
    - {type: contours, metric: log_evidence, levels: [-200, -160, -130, -115, -105, -100, -95, -92]}
    - {type: contours, metric: information_bits, levels: [0.25, 0.5, 0.7, 0.8, 0.84, 0.86, 0.88]}
    - {type: contours, method: ep, metric: evidence_error, title: "EP's log evidence minus the exact one"}

expect:
  # The figure prints contours and no maximum. Its highest for the evidence is -92, after -95.
  - {dataset: usps, method: exact, over: max, metric: log_evidence, at_least: -92, at_most: -89,
     source: "figure 3.12a, highest contour"}
  - {dataset: usps, method: exact, over: max, metric: information_bits, value: 0.89, within: 0.005,
     source: "figure 3.12b, highest contour"}
  # Four combined standard errors.
  - {dataset: usps, method: exact, at: {kernel.lengthscale: 13.4637, kernel.variance: 3640.95}, metric: log_evidence,
     value: -89.87, within: 0.1, source: "recomputed in NumPy, ± 0.015"}
  # The book finds the contours alike. So nowhere may EP be out by half the gap of the closest two.
  - {dataset: usps, method: ep, over: min, metric: evidence_error, at_least: -1.5, source: "figures 3.8a and 3.12a"}
  - {dataset: usps, method: ep, over: max, metric: evidence_error, at_most: 1.5, source: "figures 3.8a and 3.12a"}
