description: "Generated data"
datasets:
  wave: {type: sinusoid, train: 9, test: 5}
methods:
  gp: {kernel: {type: matern, nu: 1.5, variance: {sweep: {from: 1, to: 9, count: 2, scale: log}}}, mean: linear}
  net: {type: rbf_network, count: 3}
report:
  automatic: false
  figures: [{type: predictive, range: [0, 1], draws: 2}, {type: contours, metric: rmse, levels: [1]}]
