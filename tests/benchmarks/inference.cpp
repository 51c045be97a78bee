// The cost of one fit (Gram matrix, evidence and gradient) on one thread, in units of one LAPACK
// Cholesky factorisation of the same size, and the accuracy of the default tolerances.
//
//   benchmark_inference [ROWS [SIGNAL_SD]]
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/estimator.hpp"
#include "study/provenance.hpp"
#include "timing.hpp"

namespace gpclab::benchmarks {
namespace {

constexpr Index kFeatures = 16;
constexpr int kRounds = 11;

/// Two unit Gaussians whose means are 2 apart, so that the best classifier errs on 16%.
Dataset overlapping_classes(Index rows) {
  Matrix features = RandomStream(1).normals(rows, kFeatures);
  const Vector labels =
      Vector::NullaryExpr(rows, [](Index i) { return static_cast<double>(i % 2); });
  features.colwise() += (2 * labels.array() - 1).matrix() / std::sqrt(kFeatures);
  return {Inputs(features), {labels, {"a", "b"}}};
}

double relative_gradient_error(const Summary& rough, const Summary& tight) {
  double worst = 0;
  for (std::size_t k = 0; k < tight.gradient.size(); ++k) {
    worst = std::max(worst, std::abs(rough.gradient[k].value[0] / tight.gradient[k].value[0] - 1));
  }
  return worst;
}

int run(Index rows, double signal_sd) {
  Registry registry;
  registry.load_default_plugins();
  const Dataset data = overlapping_classes(rows);
  Unit unit(rows);
  Scorecard card;
  for (const auto& [name, value] : provenance()) {
    fmt::print("{}: {}\n", name, value);
  }
  for (const auto& [method, target] : {std::pair("laplace", 7.0), std::pair("ep", 22.0)}) {
    for (const char* likelihood : {"probit", "logit"}) {
      const auto estimator = [&, method = method](const char* options) {
        return registry.make<Estimator>(Config::parse(fmt::format(
            "{{type: gp, kernel: {{lengthscale: 4, variance: {}}}, likelihood: {}, tune: none, "
            "standardize: false, inference: {{type: {}, {}}}}}",
            signal_sd * signal_sd, likelihood, method, options)));
      };
      const auto usual = estimator("");
      const Summary tight = estimator("tolerance: 1e-10")->fit({data, true}, {})->summary();

      // The unit and the fit take turns, so that both meet the same load on the machine.
      Summary summary;
      std::vector<double> units;
      std::vector<double> fits;
      for (int round = 0; round < kRounds; ++round) {
        units.push_back(unit.time());
        fits.push_back(seconds([&] { summary = usual->fit({data, true}, {})->summary(); }));
      }
      fmt::print("\n{}, {}: {:.4f} s in {} iterations; the unit is {:.4f} s (medians of {})\n",
                 method, likelihood, median(fits), summary.iterations, median(units), kRounds);
      card.at_most("time, in units", median(fits) / median(units), target);
      card.at_most("residual of the run at tolerance 1e-10", tight.diagnostics.at("residual"),
                   1e-10);
      card.at_most("evidence, distance from that run",
                   std::abs(summary.log_evidence->value - tight.log_evidence->value), 1e-6);
      card.at_most("gradient, largest relative distance from that run",
                   relative_gradient_error(summary, tight), 1e-3);
    }
  }
  return card.exit_status();
}

}  // namespace
}  // namespace gpclab::benchmarks

int main(int count, char** words) {
  int status = 0;
  gpclab::with_threads(1, [&] {
    status = gpclab::benchmarks::run(count > 1 ? std::stol(words[1]) : 2000,
                                     count > 2 ? std::stod(words[2]) : 3);
  });
  return status;
}
