# USPS digits 3 against 5 over the 17 x 23 grid of Rasmussen and Williams (2006), figures 3.7 to 3.9.
# The book does not state the grid's end points; these are approximate.
# The data is not bundled: see experiments/data/README.md.
version: 1

datasets:
  usps: {file: usps-3v5-train.csv.gz, test: usps-3v5-test.csv.gz}

methods:
  laplace: &grid
    likelihood: probit
    inference: laplace
    kernel:
      type: squared_exponential
      # log l from 1 to 5.
      lengthscale: {sweep: {from: 2.718281828459045, to: 148.4131591025766, count: 17, scale: log}}
      # log sf from -0.5 to 5; the variance is sf^2.
      variance: {sweep: {from: 0.3678794411714423, to: 22026.46579480672, count: 23, scale: log}}
    tune: none
    standardize: false
  ep:
    <<: *grid
    inference: ep

metrics: [log_evidence, information_bits, error_rate]

expect:
  - {dataset: usps, method: laplace, metric: log_evidence, over: max, value: -99, within: 0.5,
     source: "figure 3.7"}
  - {dataset: usps, method: ep, metric: log_evidence, over: max, value: -90, within: 0.5,
     source: "figure 3.8"}
