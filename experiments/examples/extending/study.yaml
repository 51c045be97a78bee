# The two plugins of docs/plugins.md. Build them first, into the folder build/ beside this file.
plugin_path: build

datasets:
  pima: {file: pima-train.csv, test: pima-test.csv}

methods:
  ep: {type: gp, likelihood: probit, inference: {type: ep, tolerance: 1e-6}}
  power_ep:
    type: gp
    inference: {type: power_ep, power: {sweep: [0.001, 0.5, 1]}, tolerance: 1e-6}
    tune: {from: ep}
  variational: {type: gp, inference: variational, tune: {from: ep}}
  exact: {type: gp, inference: orthant, tune: {from: ep}}
  noisy: {type: gp, likelihood: noisy_probit}
  hardly_noisy:
    type: gp
    likelihood: {type: noisy_probit, odds: {value: 1e-9, fixed: true}}
    tune: {from: ep}

reference: exact
metrics: [log_evidence, error_rate, log_loss]

# Each new component must become a known one in its limits.
expect:
  - {dataset: pima, method: power_ep, at: {inference.power: 1}, minus: ep, metric: log_evidence, value: 0, within: 1e-6}
  - {dataset: pima, method: power_ep, at: {inference.power: 0.001}, minus: variational, metric: log_evidence, value: 0, within: 1e-4}
  - {dataset: pima, method: hardly_noisy, minus: ep, metric: log_evidence, value: 0, within: 1e-6}
