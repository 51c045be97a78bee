# The side of mvtnorm in benchmark_peers: as the tasks of the same names in peers.py.
arguments <- commandArgs(trailingOnly = TRUE)
if (arguments[1] == "versions") {
  cat(sprintf('{"R": "%s", "mvtnorm": "%s"}\n', getRversion(), packageVersion("mvtnorm")))
} else {
  covariance <- unname(as.matrix(read.csv(arguments[2], header = FALSE)))
  method <- mvtnorm::GenzBretz(maxpts = as.numeric(arguments[3]), abseps = 0, releps = 0)
  set.seed(as.integer(arguments[4]))
  time <- system.time(
    value <- mvtnorm::pmvnorm(upper = rep(0, nrow(covariance)), sigma = covariance, algorithm = method)
  )
  cat(sprintf('{"seconds": %g, "value": %.17g}\n', time[["elapsed"]], value))
}
