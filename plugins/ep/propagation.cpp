#include "propagation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "approximation.hpp"

namespace gpclab::ep {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kMostDamping = 0.9;
// A site that shrinks its cavity's variance by a factor s leaves rounding errors of 1e-16 / s² in
// the next cavity. Only hard bounds, far out or close together, come near this limit.
constexpr double kLeastShrinkage = 1e-5;

/// The site with which q would have the moments of cavity x likelihood.
struct Match {
  Gaussian cavity;
  double log_normalizer;
  Site site;
  bool limited;
};

/// Nothing if the cavity is improper. No variance is a divisor, since K may hold zeros.
std::optional<Match> match_moments(const Terms& terms, Index i, const Gaussian& marginal,
                                   const Site& site) {
  const double kept = 1 - site.precision * marginal.variance;
  if (!(kept > 0 && marginal.variance >= 0)) {
    return std::nullopt;
  }
  const double variance = marginal.variance / kept;
  const Gaussian cavity{marginal.mean - variance * site.slope_at(marginal.mean), variance};
  Tilted tilted = terms(i, cavity);
  const bool limited = 1 + cavity.variance * tilted.curvature < kLeastShrinkage;
  if (limited) {
    tilted.curvature = (kLeastShrinkage - 1) / cavity.variance;
  }
  const double shrinkage = 1 + cavity.variance * tilted.curvature;
  const Site matching{-tilted.curvature / shrinkage,
                      (tilted.slope - tilted.curvature * cavity.mean) / shrinkage};
  if (!std::isfinite(matching.shift)) {
    return std::nullopt;
  }
  return Match{cavity, tilted.log_normalizer, matching, limited};
}

/// How far a marginal's mean and standard deviation would move, relative to the latter.
double distance(const Gaussian& marginal, const Site& from, const Site& to) {
  const double precision_change = to.precision - from.precision;
  const double g = 1 / (1 + precision_change * marginal.variance);
  const double pull = to.shift - from.shift - precision_change * marginal.mean;
  return std::max(std::abs(g * pull) * std::sqrt(marginal.variance), std::abs(std::sqrt(g) - 1));
}

/// The state of all the sites between two sweeps.
struct Survey {
  /// The largest distance of a site with a proper cavity.
  double residual = 0;
  Index improper = 0;
  Index limited = 0;
  std::vector<Gaussian> cavities{};
  double site_evidence = 0;
};

// The evidence is ∫ N(f; m, K) Π site_i df, with each site scaled so that it and the likelihood
// have the same integral against the cavity. Written about the posterior mean μ, with
// a_i = shift_i - precision_i μ_i and cavity variance v_i, no term grows as a precision vanishes:
//   Σ [log Z_i + ½ v_i a_i² + ½ log(1 + precision_i v_i)] - ½ |μ - m|² in K⁻¹ - ½ log |I + K T|.
Survey survey(const Approximation& q, const Terms& terms) {
  Survey all;
  for (Index i = 0; i < q.mean().size(); ++i) {
    const Gaussian marginal = q.marginal(i);
    const Site site = q.site(i);
    const auto match = match_moments(terms, i, marginal, site);
    if (!match) {
      ++all.improper;
      continue;
    }
    const double a = site.slope_at(marginal.mean);
    const double v = match->cavity.variance;
    all.residual = std::max(all.residual, distance(marginal, site, match->site));
    all.limited += match->limited ? 1 : 0;
    all.cavities.push_back(match->cavity);
    all.site_evidence += match->log_normalizer + (std::log1p(site.precision * v) + v * a * a) / 2;
  }
  return all;
}

/// Only the positive sites: with a negative one, q might be improper on the way.
void install_sites(Approximation& q, const NamedArrays& saved, const Context& context) {
  const Vector precision = saved.at("precision");
  const Vector shift = saved.at("shift");
  q.sweep(
      [&](Index i, const Gaussian&) {
        return precision[i] >= 0 ? Site{precision[i], shift[i]} : Site{};
      },
      context);
}

}  // namespace

FixedPoint propagate(const Terms& terms, const Vector& mean, const Symmetric& gram,
                     const NamedArrays* warm_start, const Settings& settings,
                     const Context& context) {
  Approximation q(mean, gram);
  if (warm_start != nullptr) {
    install_sites(q, *warm_start, context);
  }

  double damping = settings.damping;
  Index skipped = 0;
  const auto update = [&](Index i, const Gaussian& marginal) {
    const Site site = q.site(i);
    const auto match = match_moments(terms, i, marginal, site);
    if (!match) {
      ++skipped;
      return site;
    }
    return Site{std::lerp(match->site.precision, site.precision, damping),
                std::lerp(match->site.shift, site.shift, damping)};
  };

  // Damping rises whenever several sweeps in a row fail to beat the best residual so far.
  constexpr Index kPatience = 4;
  Summary summary{.status = Status::not_converged};
  Survey state;
  double best = kInfinity;
  Index best_sweep = 0;
  while (summary.status != Status::converged && summary.iterations < settings.max_iterations) {
    q.sweep(update, context);
    ++summary.iterations;
    state = survey(q, terms);
    if (state.improper == 0 && state.residual <= settings.tolerance) {
      summary.status = Status::converged;
    } else if (state.improper == 0 && state.residual < best) {
      best = state.residual;
      best_sweep = summary.iterations;
    } else if (summary.iterations - best_sweep >= kPatience) {
      damping = std::max(damping, std::min((1 + damping) / 2, kMostDamping));
      best = kInfinity;
      best_sweep = summary.iterations;
    }
  }

  if (skipped > 0) {
    context.warn(fmt::format("EP skipped {} site updates whose cavity was improper", skipped));
  }
  if (state.limited > 0) {
    context.warn(
        fmt::format("EP held {} marginal variances at {:g} times their cavities', below which "
                    "rounding takes over",
                    state.limited, kLeastShrinkage));
  }
  if (damping > settings.damping) {
    context.warn(
        fmt::format("EP made no progress for a while, and raised its damping to {:g}", damping));
  }
  if (state.improper > 0) {
    state.cavities.clear();
    context.warn(
        fmt::format("EP stopped after {} sweeps with {} improper cavities, so it has no evidence",
                    summary.iterations, state.improper));
  } else if (summary.status != Status::converged) {
    context.warn(
        fmt::format("EP stopped after {} sweeps, {:.2g} standard deviations from its fixed point "
                    "(tolerance {:g})",
                    summary.iterations, state.residual, settings.tolerance));
  }
  summary.diagnostics = {{"residual", state.residual},
                         {"damping", damping},
                         {"skipped_updates", skipped},
                         {"negative_sites", (q.precision().array() < 0).count()}};
  return {q.precision(),       q.shift(),         q.mean(), std::move(state.cavities),
          state.site_evidence, std::move(summary)};
}

}  // namespace gpclab::ep
