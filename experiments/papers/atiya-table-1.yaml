# Atiya, Fayed and Abdel-Gawad (2013), table 1: the error of the log orthant probability, in percent,
# over 50 one-factor problems of each dimension. The guided sampler is our addition.
# The default has two of the paper's six sample sizes. For all of them, add
#   --set 'methods.bootstrap.inference.samples={sweep: [10000, 30000, 100000, 300000, 1000000, 3000000]}'
version: 1

datasets:
  n50: {type: one_factor, train: 50, test: 1, repeats: 50}
  n200: {type: one_factor, train: 200, test: 1, repeats: 50}
  n500: {type: one_factor, train: 500, test: 1, repeats: 50}

methods:
  bootstrap: &linear
    kernel: {type: linear, variance: 1}
    tune: none
    standardize: false
    inference:
      type: orthant_bootstrap
      count: hard
      groups: 8
      samples: {sweep: [10000, 100000]}
      kept_samples: 2  # only the evidence is scored
  guided:
    <<: *linear
    inference: {type: orthant, samples: 4096}

metrics: [true_evidence_percent_error]

# The bootstrap sampler must be within three standard errors of a difference, taking ours to be the same as the
# paper's. The guided one must beat the paper's best row.
expect:
  - {dataset: n50, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     value: 0.245, within: 0.11, source: "table 1"}
  - {dataset: n50, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     value: 0.072, within: 0.04, source: "table 1"}
  - {dataset: n50, method: guided, metric: true_evidence_percent_error, at_most: 0.012,
     source: "table 1, 3,000,000 samples"}
  - {dataset: n200, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     value: 0.101, within: 0.039, source: "table 1"}
  - {dataset: n200, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     value: 0.039, within: 0.03, source: "table 1"}
  - {dataset: n200, method: guided, metric: true_evidence_percent_error, at_most: 0.015,
     source: "table 1, 3,000,000 samples"}
  - {dataset: n500, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     value: 0.107, within: 0.14, source: "table 1"}
  - {dataset: n500, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     value: 0.059, within: 0.13, source: "table 1"}
  - {dataset: n500, method: guided, metric: true_evidence_percent_error, at_most: 0.043,
     source: "table 1, 3,000,000 samples"}
