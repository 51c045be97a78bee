// The cost of one fit on one thread, in units of one LAPACK Cholesky factorisation of the same
// size, and the accuracy of the default tolerances.
//
//   benchmark_inference [laplace] [ep] [exact] [counts]
#include "study/store/provenance.hpp"
#include "workload.hpp"

namespace gpclab::benchmarks::inference_benchmark {
namespace {

constexpr int kRounds = 11;

double relative_gradient_error(const Summary& rough, const Summary& tight) {
  double worst = 0;
  for (std::size_t k = 0; k < tight.gradient.size(); ++k) {
    worst = std::max(worst, std::abs(rough.gradient[k].value[0] / tight.gradient[k].value[0] - 1));
  }
  return worst;
}

/// A fit computes the Gram matrix, the evidence and the gradient.
void measure(Goals& goals, const char* method, double signal_sd, double goal) {
  const Dataset data = overlapping_classes(2000);
  for (const char* likelihood : {"probit", "logit"}) {
    const auto kernel = fmt::format("{{lengthscale: 4, variance: {}}}", signal_sd * signal_sd);
    const GpOptions usual{method, likelihood, kernel};
    const GpOptions precise{fmt::format("{{type: {}, tolerance: 1e-9}}", method), likelihood,
                            kernel};
    const Summary tight = precise.fit({data, true})->summary();

    Summary summary;
    const auto factorize = [&] { return cholesky_seconds(data.size()); };
    const auto run = [&] { summary = usual.fit({data, true})->summary(); };
    const auto [unit, fit] = medians<2>(kRounds, {factorize, timed(run)});
    fmt::print("{}, {}, sf = {}: {:.4f} s in {} iterations; the unit is {:.4f} s\n", method,
               likelihood, signal_sd, fit, summary.iterations, unit);
    goals.at_most("time, in units", fit / unit, goal);
    goals.at_most("evidence, distance from a run at tolerance 1e-9",
                  std::abs(summary.log_evidence->value - tight.log_evidence->value), 1e-6);
    goals.at_most("gradient, largest relative distance from that run",
                  relative_gradient_error(summary, tight), 1e-3);
  }
}

/// Counts against two classes on the same inputs. Their log rate has the mean 1 and the standard
/// deviation 1, and follows the direction that separates the classes.
void poisson_against_logit(Goals& goals) {
  const Dataset classes = overlapping_classes(2000);
  const Array rates = (1 + classes.inputs.features().rowwise().sum().array() / std::sqrt(32)).exp();
  RandomStream random(2);
  const auto draw = [&](double rate) {
    double count = -1;
    for (double time = 0; time < rate; ++count) {
      time -= std::log(random.uniform());
    }
    return count;
  };
  const Dataset counts{
      classes.inputs, {.values = rates.unaryExpr(draw), .stated_kind = TargetKind::counts}, {"y"}};
  for (const auto& [method, goal] : {std::pair("laplace", 1.3), std::pair("ep", 1.5)}) {
    for (const double variance : {1, 9}) {
      const auto kernel = fmt::format("{{lengthscale: 4, variance: {}}}", variance);
      const GpOptions logit{method, "logit", kernel};
      const GpOptions poisson{method, "poisson", kernel};
      Index iterations = 0;
      const auto [logit_time, poisson_time] =
          medians<2>(kRounds, {timed([&] {
                                 std::ignore = logit.fit({classes, true});
                               }),
                               timed([&] {
                                 iterations = poisson.fit({counts, true})->summary().iterations;
                               })});
      fmt::print("{}, variance {}: poisson takes {:.4f} s in {} iterations, and logit {:.4f} s\n",
                 method, variance, poisson_time, iterations, logit_time);
      goals.at_most("time of poisson over that of logit", poisson_time / logit_time, goal);
    }
  }
}

/// Both methods compute the evidence alone. Each round has another seed.
void exact_against_ep(Goals& goals, const char* method) {
  const Dataset data = overlapping_classes(1000);
  double ep_value = 0;
  Array values(kRounds);
  Array errors(kRounds);
  int seed = 0;
  const auto run_ep = [&] { ep_value = GpOptions{"ep"}.evidence(data).value; };
  const auto run_orthant = [&] {
    const Evidence found = GpOptions{method}.evidence(data, seed);
    values[seed] = found.value;
    errors[seed++] = found.std_error.value();
  };
  const auto [ep_time, exact_time] = medians<2>(kRounds, {timed(run_ep), timed(run_orthant)});
  fmt::print("{} gives {:.4f} in {:.3f} s, and ep {:.4f} in {:.3f} s\n", method, values.mean(),
             exact_time, ep_value, ep_time);
  goals.at_most("largest standard error", errors.maxCoeff(), 0.01);
  goals.at_most("standard deviation over the seeds",
                std::sqrt((values - values.mean()).square().sum() / (kRounds - 1)), 0.01);
  goals.at_most("distance from ep, which is close at this variance",
                std::abs(values.mean() - ep_value), 0.2);
  goals.at_most("time, relative to ep", exact_time / ep_time, 2.5);
}

}  // namespace

int main(int count, char** words) {
  for (const auto& [name, value] : provenance()) {
    fmt::print("{}: {}\n", name, value);
  }
  const auto laplace = [](Goals& goals) {
    measure(goals, "laplace", 3, 5.5);
    measure(goals, "laplace", 30, 10);
  };
  const auto ep = [](Goals& goals) { measure(goals, "ep", 3, 10); };
  const auto exact = [](Goals& goals) {
    exact_against_ep(goals, "orthant");
    exact_against_ep(goals, "{type: orthant, samples: 1024, target_error: 0.01}");
  };
  return run_sections(
      {words + 1, words + count},
      {{"laplace", laplace}, {"ep", ep}, {"exact", exact}, {"counts", poisson_against_logit}});
}

}  // namespace gpclab::benchmarks::inference_benchmark
