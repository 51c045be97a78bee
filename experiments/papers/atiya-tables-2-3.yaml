# Atiya, Fayed and Abdel-Gawad (2013), tables 2 and 3: the errors of the probabilities and of the log
# evidence on one feature with a linear kernel, over 20 draws of each problem. About four minutes on
# two cores. The digits marked * are not legible in our copy of the paper, and are assumed.
version: 1

datasets:
  problem1: {type: gaussian_classes, train: 100, test: 50, repeats: 20,
             classes: [{mean: 0, sd: 0.2}, {mean: 1, sd: 0.3}]}  # * both sd
  problem2: {type: gaussian_classes, train: 200, test: 100, repeats: 20,
             classes: [{mean: 0, sd: 2}, {mean: 1, sd: 1}]}
  problem3: {type: gaussian_classes, train: 400, test: 200, repeats: 20,
             classes: [{mean: 0, sd: 0.5}, {mean: 1.5, sd: 0.75}]}  # * both sd, and the mean 1.5
  problem4: {type: gaussian_classes, train: 800, test: 400, repeats: 20,
             classes: [{mean: 0, sd: 1}, {mean: 1, sd: 0.5}]}  # * the sd 0.5

methods:
  bootstrap: &linear
    kernel: {type: linear, variance: 1}
    tune: none
    standardize: false
    inference:
      type: orthant_bootstrap
      count: hard
      samples: {sweep: [10000, 100000]}
      # The paper does not divide so few samples at all; these groups are for the error bar.
      groups: 8
      largest_group: 100000
  guided:
    <<: *linear
    inference: {type: orthant, samples: 4096}

metrics: [true_probability_error, true_evidence_percent_error]

# The bootstrap sampler may have twice the published error. The guided one must beat the paper's row
# for 3,000,000 samples.
expect:
  - {dataset: problem1, method: bootstrap, at: {inference.samples: 10000}, metric: true_probability_error,
     at_most: 0.00616, source: "table 2 has 0.00308"}
  - {dataset: problem1, method: bootstrap, at: {inference.samples: 100000}, metric: true_probability_error,
     at_most: 0.0019, source: "table 2 has 0.00095"}
  - {dataset: problem1, method: guided, metric: true_probability_error, at_most: 0.00016, source: "table 2"}
  - {dataset: problem2, method: bootstrap, at: {inference.samples: 10000}, metric: true_probability_error,
     at_most: 0.00926, source: "table 2 has 0.00463"}
  - {dataset: problem2, method: bootstrap, at: {inference.samples: 100000}, metric: true_probability_error,
     at_most: 0.00278, source: "table 2 has 0.00139"}
  - {dataset: problem2, method: guided, metric: true_probability_error, at_most: 0.00024, source: "table 2"}
  - {dataset: problem3, method: bootstrap, at: {inference.samples: 10000}, metric: true_probability_error,
     at_most: 0.00782, source: "table 2 has 0.00391"}
  - {dataset: problem3, method: bootstrap, at: {inference.samples: 100000}, metric: true_probability_error,
     at_most: 0.00224, source: "table 2 has 0.00112"}
  - {dataset: problem3, method: guided, metric: true_probability_error, at_most: 0.00022, source: "table 2"}
  - {dataset: problem4, method: bootstrap, at: {inference.samples: 10000}, metric: true_probability_error,
     at_most: 0.00886, source: "table 2 has 0.00443"}
  - {dataset: problem4, method: bootstrap, at: {inference.samples: 100000}, metric: true_probability_error,
     at_most: 0.00256, source: "table 2 has 0.00128"}
  - {dataset: problem4, method: guided, metric: true_probability_error, at_most: 0.00022, source: "table 2"}
  - {dataset: problem1, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     at_most: 0.3044, source: "table 3 has 0.1522"}
  - {dataset: problem1, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     at_most: 0.1342, source: "table 3 has 0.0671"}
  - {dataset: problem1, method: guided, metric: true_evidence_percent_error, at_most: 0.0081, source: "table 3"}
  - {dataset: problem2, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     at_most: 0.2668, source: "table 3 has 0.1334"}
  - {dataset: problem2, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     at_most: 0.068, source: "table 3 has 0.034"}
  - {dataset: problem2, method: guided, metric: true_evidence_percent_error, at_most: 0.0088, source: "table 3"}
  - {dataset: problem3, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     at_most: 0.18, source: "table 3 has 0.09"}
  - {dataset: problem3, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     at_most: 0.0476, source: "table 3 has 0.0238"}
  - {dataset: problem3, method: guided, metric: true_evidence_percent_error, at_most: 0.0063, source: "table 3"}
  - {dataset: problem4, method: bootstrap, at: {inference.samples: 10000}, metric: true_evidence_percent_error,
     at_most: 0.1244, source: "table 3 has 0.0622"}
  - {dataset: problem4, method: bootstrap, at: {inference.samples: 100000}, metric: true_evidence_percent_error,
     at_most: 0.026, source: "table 3 has 0.013"}
  - {dataset: problem4, method: guided, metric: true_evidence_percent_error, at_most: 0.0033, source: "table 3"}
