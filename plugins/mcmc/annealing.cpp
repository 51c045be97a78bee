#include "annealing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpclab/base/parallel.hpp"

namespace gpclab::mcmc {
namespace {

constexpr Index kRunsInStep = 8;
// Beyond this spread, skewed weights make the error bar lopsided.
constexpr double kEvenEnough = 0.7;

/// The logarithm of each run's unbiased estimate.
Vector climb_ladder(const Target& target, const Move& move, double step_size, Index runs,
                    Index temperatures, const Context& context) {
  Vector log_weights = Vector::Constant(runs, target.log_scale());
  const RandomStream random = context.random.fork("annealing").fork(temperatures);
  parallel_blocks(runs, kRunsInStep, [&](Index begin, Index count) {
    Walkers walkers(target, count, random.fork(begin));
    double beta = 0;
    for (Index k = 1; k <= temperatures; ++k) {
      context.checkpoint();
      // The excess varies most near q, where the likelihood does not yet confine the runs, so the
      // rungs are closest there. Its stiffness grows with beta, so steps shrink like 1 / √beta.
      const double next = std::pow(static_cast<double>(k) / static_cast<double>(temperatures), 3);
      log_weights.segment(begin, count) += (next - std::exchange(beta, next)) * walkers.excess;
      move.apply(target, walkers, beta, std::min(step_size / std::sqrt(beta), move.largest_step));
    }
  });
  return log_weights;
}

}  // namespace

Annealed anneal(const Target& target, const Move& move, double step_size,
                const AnnealingSettings& settings, const Context& context) {
  // Log-normal weights of this spread would just meet the target. Their spread is far steadier than
  // the standard error, so stopping by it does not favour runs that happen to miss a large weight.
  const double wanted = std::min(std::sqrt(std::log1p(static_cast<double>(settings.runs) *
                                                      std::pow(settings.target_error, 2))),
                                 kEvenEnough);
  for (Index temperatures = std::min(settings.first_temperatures, settings.max_temperatures);;) {
    context.progress(fmt::format("annealing through {} temperatures", temperatures));
    const Vector log_weights =
        climb_ladder(target, move, step_size, settings.runs, temperatures, context);
    const Evidence evidence = pool_estimates(log_weights);
    const double spread = log_spread(log_weights);
    const bool precise = *evidence.std_error <= settings.target_error;
    if ((precise && spread <= wanted) || temperatures == settings.max_temperatures) {
      return {evidence, temperatures, spread, precise, too_uneven(log_weights)};
    }
    // The variance of the log weights falls like 1 / temperatures.
    const double finer = static_cast<double>(temperatures) *
                         std::clamp(1.5 * std::pow(spread / wanted, 2), 2.0, 8.0);
    temperatures = std::min(static_cast<Index>(finer), settings.max_temperatures);
  }
}

}  // namespace gpclab::mcmc
