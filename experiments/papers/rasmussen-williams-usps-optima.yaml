# USPS digits 3 against 5 at the evidence maxima of Rasmussen and Williams (2006), section 3.7.3.
# The data is not bundled: see experiments/data/README.md.
version: 1

datasets:
  usps: {file: usps-3v5-train.csv.gz, test: usps-3v5-test.csv.gz}

methods:
  laplace: &book
    likelihood: probit
    inference: laplace
    # log l = 2.85 and log sf = 2.35; the variance is sf^2.
    kernel: {type: squared_exponential, lengthscale: 17.28778184056764, variance: 109.9471724521235}
    tune: none
    standardize: false
  ep: &ep
    <<: *book
    inference: ep
    # log l = 2.6 and log sf = 4.1.
    kernel: {type: squared_exponential, lengthscale: 13.46373803500169, variance: 3640.950307332352}
  exact_at_laplace: {<<: *book, inference: orthant}
  exact_at_ep: {<<: *ep, inference: orthant}
  linear: {type: bayesian_linear, likelihood: probit, intercept: false, standardize: false}

metrics: [log_evidence, information_bits, error_rate]

# The book rounds its figures. The longer ones were recomputed independently, in NumPy.
expect:
  - {dataset: usps, method: laplace, metric: log_evidence, value: -98.9644, within: 0.0001,
     source: "recomputed; figure 3.7 has -99"}
  - {dataset: usps, method: laplace, metric: information_bits, value: 0.8338, within: 0.0001,
     source: "recomputed; figure 3.7 has about 0.84"}
  - {dataset: usps, method: laplace, metric: error_rate, value: 0.02846, within: 0.0001,
     source: "recomputed, 22 of 773; the book has 21"}
  - {dataset: usps, method: ep, metric: log_evidence, value: -90.2832, within: 0.0001,
     source: "recomputed; figure 3.8 has -90"}
  - {dataset: usps, method: ep, metric: information_bits, value: 0.8858, within: 0.0001,
     source: "recomputed; figure 3.8 has about 0.89"}
  - {dataset: usps, method: ep, metric: error_rate, value: 0.02717, within: 0.0001,
     source: "21 of 773, as in the book"}
  # Within four combined standard errors.
  - {dataset: usps, method: exact_at_laplace, metric: log_evidence, value: -94.628, within: 0.03,
     source: "recomputed, ± 0.004"}
  - {dataset: usps, method: exact_at_ep, metric: log_evidence, value: -89.87, within: 0.07,
     source: "recomputed, ± 0.015; figure 3.12 is close to EP"}
  - {dataset: usps, method: exact_at_ep, metric: information_bits, value: 0.8856, within: 0.001,
     source: "recomputed"}
  - {dataset: usps, method: exact_at_ep, metric: error_rate, value: 0.02717, within: 0.0001,
     source: "recomputed, 21 of 773"}
  - {dataset: usps, method: linear, metric: log_evidence, value: -105, within: 1, source: section 3.7.3}
