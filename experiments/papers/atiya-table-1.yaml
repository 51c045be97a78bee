# Atiya, Fayed and Abdel-Gawad (2013), table 1: the error of the log orthant probability, in percent,
# over 50 one-factor problems of each dimension. About a minute on two cores.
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

# The bootstrap sampler may have twice the published error. The guided one must beat the paper's row
# for 3,000,000 samples.
expect:
  - {dataset: n50, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     at_most: 0.49, source: "table 1 has 0.245"}
  - {dataset: n50, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     at_most: 0.144, source: "table 1 has 0.072"}
  - {dataset: n50, method: guided, metric: true_evidence_percent_error, at_most: 0.012, source: "table 1"}
  - {dataset: n200, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     at_most: 0.202, source: "table 1 has 0.101"}
  - {dataset: n200, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     at_most: 0.078, source: "table 1 has 0.039"}
  - {dataset: n200, method: guided, metric: true_evidence_percent_error, at_most: 0.015, source: "table 1"}
  - {dataset: n500, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     at_most: 0.214, source: "table 1 has 0.107"}
  - {dataset: n500, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     at_most: 0.118, source: "table 1 has 0.059"}
  - {dataset: n500, method: guided, metric: true_evidence_percent_error, at_most: 0.043, source: "table 1"}
