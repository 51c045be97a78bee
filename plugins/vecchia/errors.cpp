// Each estimate holds the sites fixed. EP's evidence is stationary in them, so that is right to
// first order, and Laplace's is nearly so.
#include "errors.hpp"

#include <fmt/format.h>

namespace gpclab::vecchia {
namespace {

// An error in the evidence grows with the rows, and a prediction feels only that of a few.
double tolerable_error(Index rows) { return 1 + 5e-4 * static_cast<double>(rows); }

/// The sites give the evidence ν·x - ½ xᵀ T x - ½ a·x - ½ log |I + K T|, at the posterior mean
/// x = K a, where ν = a + T x. Returns its gain under more neighbours, but for the old determinant.
double gain_from_more_neighbours(const Approximation& prior, const Vector& precision,
                                 const Vector& a, const Context& context) {
  SparsePrior wider{
      std::make_shared<Pattern>(prior.pattern().ordering(),
                                more_neighbours(prior.pattern().neighbours()), context),
      {}};
  wider.conditionals = prior.neighbourhoods(*wider.pattern).conditionals(context);
  const FactoredSystem system(prior, wider, precision);
  const Vector x = prior * a;
  const Latent moved = system.solve(a + precision.cwiseProduct(x));
  const Vector step = moved.values - x;
  return a.dot(step) - (step.cwiseAbs2().dot(precision) + moved.weights.dot(moved.values) -
                        a.dot(x) + system.log_determinant()) /
                           2;
}

struct NuggetEffect {
  double evidence_gain;
  /// The nugget's mean share of the posterior variances.
  double variance_share = 0;
};

/// The evidence has the derivative ½ (a_i² - R_ii) in K_ii, where R = T - T Σ T. Where the effect
/// is sure to be tiny, T stands in for R.
NuggetEffect nugget_effect(const Approximation& prior, const FactoredSystem& system,
                           const Vector& a) {
  const Array noise = prior.nugget * prior.terms.local.variance(prior.inputs);
  const Array tau = system.factor().precision();
  NuggetEffect found{(noise * (tau - a.array().square())).sum() / 2};
  if ((noise * tau.abs()).sum() > 1e-3) {
    const Array variances = system.variances(SelectedInverse(system.factor()));
    found.evidence_gain -= (noise * tau.square() * variances).sum() / 2;
    found.variance_share = (variances > 0).select(noise / variances, 0).mean();
  }
  return found;
}

}  // namespace

void report_errors(const Approximation& prior, const Sites& sites, Summary& summary,
                   const Context& context) {
  const Vector precision = prior.ordered(sites.precision);
  const Vector a = prior.ordered(sites.weights);
  const Index neighbours = prior.pattern().neighbours();
  const double tolerable = tolerable_error(a.size());
  auto& diagnostics = summary.diagnostics;
  diagnostics["neighbours"] = static_cast<double>(neighbours);
  diagnostics["nugget"] = prior.nugget;

  std::optional<FactoredSystem> system(std::in_place, prior, prior.local, precision);
  const double log_determinant = system->log_determinant();
  const Evidence missing = missing_log_determinant(system->factor(), context.random.fork("probes"));
  const double exact_gain = diagnostics["evidence_gain_exact_determinant"] = -missing.value / 2;
  const double std_error = diagnostics["evidence_gain_exact_determinant_std_error"] =
      *missing.std_error / 2;
  if (std::abs(exact_gain) > tolerable + 2 * std_error) {
    context.warn(fmt::format(
        "the solver's incomplete factor is rough: an exact determinant would move the log evidence "
        "by {:+.2g} ± {:.2g}, and latent variances may be off too; use a rougher kernel",
        exact_gain, std_error));
  }

  // Tuning can hide the gain, by taking the nugget for the likelihood's noise.
  const auto [nugget_gain, share] = nugget_effect(prior, *system, a);
  diagnostics["evidence_gain_no_nugget"] = nugget_gain;
  if (std::abs(nugget_gain) > 1 || share > 0.1) {
    context.warn(
        fmt::format("the solver adds {:g} of each latent variance as noise, which makes up {:.0f}% "
                    "of the posterior's "
                    "and moves the log evidence by about {:+.2g}; a matern kernel needs less of it",
                    prior.nugget, 100 * std::min(share, 1.0), -nugget_gain));
  }
  system.reset();

  if (neighbours + 1 == a.size()) {
    diagnostics["evidence_gain_more_neighbours"] = 0;
    return;
  }
  try {
    const double gain = diagnostics["evidence_gain_more_neighbours"] =
        gain_from_more_neighbours(prior, precision, a, context) + log_determinant / 2;
    if (std::abs(gain) > tolerable) {
      context.warn(fmt::format(
          "{} neighbours are too few: with {}, the log evidence moves by {:+.3g}; give the solver "
          "more, or use inducing inputs if there are many features",
          neighbours, more_neighbours(neighbours), gain));
    }
  } catch (const NumericalError& error) {
    context.warn(fmt::format("the solver's error is not known, since with {} neighbours {}",
                             more_neighbours(neighbours), error.what()));
  }
}

}  // namespace gpclab::vecchia
