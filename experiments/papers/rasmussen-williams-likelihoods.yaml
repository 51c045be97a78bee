# Rasmussen and Williams (2006), figure 3.3: the logistic and probit log likelihoods of one case. With almost
# no prior variance, the evidence of one row is its likelihood at the prior mean, which is swept here.
# The figure's derivatives are not drawn.
version: 1

datasets:
  one_case: {file: rasmussen-williams-one-case.csv, test: rasmussen-williams-one-case.csv, classes: [-1, 1]}

methods:
  logit: &model
    likelihood: logit
    inference: laplace
    mean: {type: constant, value: {sweep: {from: -3, to: 3, count: 25}}}
    kernel: {type: constant, variance: 1.0e-10}
    tune: none
    standardize: false
  probit: {<<: *model, likelihood: probit}

metrics: [log_evidence]

report:
  automatic: false
  figures:
    - {type: sweep, metric: log_evidence, title: "Figure 3.3: the log likelihood of one case"}

# To the left, the logistic curve is nearly linear and the probit one nearly quadratic.
expect:
  - {dataset: one_case, method: logit, at: {mean.value: -3}, metric: log_evidence, value: -3.048587, within: 0.000001,
     source: "closed form"}
  - {dataset: one_case, method: logit, at: {mean.value: 2}, metric: log_evidence, value: -0.126928, within: 0.000001,
     source: "closed form"}
  - {dataset: one_case, method: probit, at: {mean.value: -3}, metric: log_evidence,
     value: -6.607726, within: 0.000001, source: "closed form"}
  - {dataset: one_case, method: probit, at: {mean.value: 2}, metric: log_evidence, value: -0.023013, within: 0.000001,
     source: "closed form"}
