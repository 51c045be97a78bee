# A map of 25,357 houses: where is the garage attached? docs/large-data.md explains it.
version: 1

datasets:
  houses: lucas-houses.csv
split: {type: blocks, columns: [east, north], size: 1, folds: 5}

methods:
  map:
    kernel: &place {type: columns, names: [east, north], kernel: {type: matern, nu: 0.5}}
    inference: laplace
    solver: vecchia
  year:
    kernel: {type: sum, terms: [&year {type: columns, names: built, kernel: linear}, constant]}
    inference: laplace
  map_and_year:
    kernel: {type: sum, terms: [*place, *year, constant]}
    inference: laplace
    solver: vecchia

metrics: [log_loss, error_rate]

expect:
  - {dataset: houses, method: map_and_year, minus: year, metric: log_loss, at_most: 0,
     source: "a place tells something that the year does not"}
