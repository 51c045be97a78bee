# Costs and the reject option. Missing a case of diabetes costs five times a false alarm.
version: 1

datasets:
  pima: {file: pima-train.csv, test: pima-test.csv}

definitions:
  # Rows are the true classes, No and Yes; columns are the decisions.
  - &loss [[0, 1], [5, 0]]

methods:
  gp: {type: gp}
  most_probable: {type: decision, estimator: {tune: {from: gp}}}
  least_risk: {type: decision, estimator: {tune: {from: gp}}, loss: *loss}
  cautious: {type: decision, estimator: {tune: {from: gp}}, reject_below: 0.8}

metrics:
  error_rate: error_rate
  rejected: reject_rate
  cost: {type: expected_loss, loss: *loss, reject_loss: 0.4}
  error_of_surer_half: {type: error_after_rejecting, share: 0.5}
  bits_of_surer_half: {type: information_after_rejecting, share: 0.5, by: gap}
