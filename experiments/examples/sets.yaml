# Sets, and a kernel matrix from a file. The made-up baskets hold a dessert or a soup's ingredients, and
# the matrix counts the items that two baskets share.
version: 1

datasets:
  baskets: baskets.csv
split: {type: k_fold, folds: 4}

methods:
  sets: {kernel: sets}
  precomputed: {kernel: {type: precomputed, file: baskets-overlaps.csv}}
