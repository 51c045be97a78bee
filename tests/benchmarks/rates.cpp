// How much of the matrix-product rate the other methods reach, on one thread. Only the operations
// inside BLAS are counted, so work outside it adds to the time alone.
//
//   benchmark_rates [softmax] [logit] [variational] [sparse] [hmc]
#include "workload.hpp"

namespace gpclab::benchmarks::rates_benchmark {
namespace {

/// Each class is shifted along a feature of its own.
Dataset four_classes(Index rows) {
  Matrix features = RandomStream(1).normals(rows, 16);
  Vector labels(rows);
  for (Index row = 0; row < rows; ++row) {
    features(row, row % 4) += 2;
    labels[row] = static_cast<double>(row % 4);
  }
  return {Inputs(features), {labels, {"a", "b", "c", "d"}}, {"label"}};
}

double share(const GpOptions& gp, const Dataset& data) {
  double operations = 0;
  const auto fit = [&] {
    const double before = blas::operations();
    std::ignore = gp.fit({data, true});
    operations = blas::operations() - before;
  };
  const auto [best_rate, time] = medians<2>(3, {[] { return product_rate(1000); }, timed(fit)});
  fmt::print("{:<46}{:<9}{:>7}{:>9.3g}{:>7.2f}\n", gp.inference, gp.likelihood, data.size(), time,
             operations / time / best_rate);
  return operations / time / best_rate;
}

void check(Goals& goals, const GpOptions& gp, const Dataset& data) {
  goals.at_least("share of the rate", share(gp, data), 0.55);
}

}  // namespace

int main(int count, char** words) {
  const auto softmax = [](Goals& goals) {
    check(goals, {"laplace", "softmax"}, four_classes(2000));
  };
  const auto logit = [](Goals& goals) {
    check(goals, {"variational_logit", "softmax"}, four_classes(500));
  };
  const auto variational = [](Goals& goals) {
    check(goals, {"variational"}, overlapping_classes(2000));
  };
  const auto sparse = [](Goals& goals) {
    check(goals, {"{type: variational_logit, inducing: 200}", "softmax"}, four_classes(5000));
    check(goals, {"{type: variational, inducing: 300}"}, overlapping_classes(20'000));
  };
  const auto hmc = [](Goals& /*goals*/) { share({"hmc"}, overlapping_classes(500)); };
  fmt::print("{:<55}{:>7}{:>9}{:>7}\n", "evidence and gradient", "rows", "seconds", "share");
  return run_sections({words + 1, words + count}, {{"softmax", softmax},
                                                   {"logit", logit},
                                                   {"variational", variational},
                                                   {"sparse", sparse},
                                                   {"hmc", hmc}});
}

}  // namespace gpclab::benchmarks::rates_benchmark
