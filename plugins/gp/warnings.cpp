#include "warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

namespace gpclab::gp {
namespace {

constexpr Index kSampledRows = 128;
constexpr Index kRowsAtOnce = 4096;
constexpr double kNegligible = 0.02;  // This is on the latent scale, where a link is about 1 wide.

std::vector<Index> sampled_rows(const Inputs& train) {
  std::vector<Index> rows;
  for (Index row = 0; row < train.size(); row += 1 + train.size() / kSampledRows) {
    rows.push_back(row);
  }
  return rows;
}

/// The share of the sampled rows that have no noticeable correlation with any other row.
double isolated_share(const Prior& prior, const Inputs& train, const std::vector<Index>& rows) {
  const Array sd = prior.variance(train).cwiseSqrt();
  const Inputs sample = train.select(rows);
  // A row is correlated with itself too.
  Array correlated = Array::Zero(sample.size());
  for (Index begin = 0; begin < train.size() && correlated.minCoeff() < 2; begin += kRowsAtOnce) {
    const Matrix cross =
        prior.cross(train.slice(begin, std::min(kRowsAtOnce, train.size() - begin)), sample);
    for (Index j = 0; j < cross.cols(); ++j) {
      const auto least = kNegligible * sd[rows[j]] * sd.segment(begin, cross.rows());
      correlated[j] += static_cast<double>((cross.col(j).array().abs() > least).count());
    }
  }
  return (correlated < 2).cast<double>().mean();
}

/// Tuning can end, with a perfectly level evidence, at a model that has learnt nothing.
void warn_if_uninformative(const Prior& prior, const Posterior* posterior, const Setup& setup,
                           const Context& context) {
  const Inputs& train = setup.train.inputs;
  // Real targets have a scale of their own, unless a link stands between them and f.
  const Targets& targets = setup.train.targets;
  const TargetScaling scaling = setup.process.likelihood->target_scaling();
  double unit = 1;
  if (targets.classes.empty()) {
    // Precise counts can resolve a rate that varies by a few per cent.
    unit = scaling == TargetScaling::centre_latent ? 0.1
           : scaling == TargetScaling::robust
               ? robust_moments(targets.values, targets.weights).sd.maxCoeff()
               : column_moments(targets.values).sd.maxCoeff();
  }
  const std::vector<Index> rows = sampled_rows(train);
  const Inputs sample = train.select(rows);
  if (isolated_share(prior, train, rows) > 0.75) {
    context.warn(
        "under the tuned kernel most rows are uncorrelated with all others, so new rows get the "
        "prior's prediction; try longer starting length scales, or restarts");
  } else if (const double variance = prior.variance(sample).maxCoeff();
             variance < kNegligible * unit * unit) {
    context.warn(fmt::format(
        "the tuned kernel variance is heading for 0 (it is {:.2g}): the model finds nothing in "
        "the features",
        variance));
  } else if (posterior != nullptr) {
    const Matrix mean = posterior->marginals(sample).mean();
    if ((mean.colwise().maxCoeff() - mean.colwise().minCoeff()).maxCoeff() < kNegligible * unit) {
      context.warn(
          "the tuned model predicts the same for every training row; unless the features "
          "are uninformative, try restarts or other starting values");
    }
  }
}

// A Gaussian approximation to softmax, Laplace's above all, can have latent variances that dwarf
// its means. Averaging over them gives probabilities that are far too even.
//
// The weights K⁻¹ (μ - m) of the exact posterior are the mean slopes of the log likelihood. So
// under softmax, the weight of a row's own class is 1 minus the probability that the row gets for
// it.
void warn_if_too_even(const Posterior& posterior, const Likelihood& likelihood,
                      const Dataset& train, const Context& context) {
  const bool is_softmax = likelihood.without_row_terms().as<SoftmaxForm>() != nullptr &&
                          likelihood.hyperparameters().empty();
  const auto sites = is_softmax ? posterior.sites() : std::nullopt;
  if (!sites) {
    return;
  }
  const std::vector<Index> rows = sampled_rows(train.inputs);
  const Matrix predicted =
      likelihood.predict({}, posterior.marginals(train.inputs.select(rows))).probabilities();
  double given = 0;
  double implied = 0;
  for (Index k = 0; k < predicted.rows(); ++k) {
    const Index own = train.targets.label(rows[k]);
    given += predicted(k, own) / static_cast<double>(rows.size());
    implied += (1 - sites->weights(rows[k], own) / train.targets.weight(rows[k])) /
               static_cast<double>(rows.size());
  }
  if (implied - given > std::max(0.03, (1 - implied) / 2)) {
    context.warn(fmt::format(
        "the probabilities are too even, because the latent variances dwarf the means: training "
        "rows get {:.2f} for their own class on average, where the means imply {:.2f}; use the "
        "likelihood 'multinomial_probit' with the inference 'ep', or the inference "
        "'variational_logit', or 'prediction: map'",
        given, implied));
  }
}

/// The data count only where they stand out from the rounding errors of the kernel matrix.
void warn_of_rounding(const Prior& prior, const Posterior* posterior, const Dataset& train,
                      const Context& context) {
  // An error of one rounding unit in K_ii moves the log evidence by up to τ_i times as much, for
  // the site precision τ_i, which is below 1 for the usual links.
  const Vector variance = prior.variance(train.inputs);
  const auto sites = posterior != nullptr ? posterior->sites() : std::nullopt;
  const double error = std::numeric_limits<double>::epsilon() *
                       (sites ? sites->precision.cwiseAbs().rowwise().maxCoeff().dot(variance)
                              : variance.sum() / typical_variance(train.targets));
  if (error > 1e-4) {
    context.warn(fmt::format(
        "at kernel variances up to {:.2g}, rounding may move the log evidence by {:.1g} or more; "
        "lower the variance or standardize the features",
        variance.maxCoeff(), error));
  }
}

/// Whole numbers from 1 up are taken for the frequencies that weights are meant to be.
void warn_of_large_weights(const Vector& weights, const Context& context) {
  const bool are_frequencies =
      weights.size() == 0 ||
      (weights.minCoeff() < 10 && (weights.array() == weights.array().round()).all());
  if (!are_frequencies && weights.squaredNorm() > 1.5 * weights.sum()) {
    context.warn(fmt::format(
        "tuning takes a row of weight {:.3g} for that many observations, so class or survey "
        "weights "
        "can make it overfit; scale them so that the largest is 1, or use a 'decision' with a loss",
        weights.maxCoeff()));
  }
}

/// A latent function for the noise can shrink it without end where many targets are equal.
void warn_of_ties(const Targets& targets, const Context& context) {
  std::map<double, Index> counts;
  for (const double value : targets.values.reshaped()) {
    ++counts[value];
  }
  const Index most =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->second;
  if (most > std::max<Index>(targets.size() / 5, 5)) {
    context.warn(fmt::format(
        "{} of the {} targets are equal, so the noise there can shrink to 0 and the evidence may "
        "have no maximum; model those rows apart, or fix the likelihood's hyperparameters",
        most, targets.size()));
  }
}

/// Copies of a row agree exactly, which tuning takes for a lack of noise.
void warn_of_copies(const Dataset& train, const Context& context) {
  std::map<std::vector<double>, Index> first_with;
  Index copies = 0;
  for (Index i = 0; i < train.size(); ++i) {
    const Vector row = train.inputs.features().row(i);
    const Index first = first_with.try_emplace({row.begin(), row.end()}, i).first->second;
    if (train.targets.values.row(first) != train.targets.values.row(i)) {
      return;
    }
    copies += first < i ? 1 : 0;
  }
  if (10 * copies > train.size() && train.inputs.dimension() > 0) {
    context.warn(fmt::format(
        "{} of the {} rows are copies of others, so the noise is tuned too low, and leave-one-out "
        "scores are too good; remove the copies",
        copies, train.size()));
  }
}

}  // namespace

void warn_of_fit(const Setup& setup, const ParameterValues& values, const Evaluation& result,
                 bool was_tuned, const Context& context) {
  if (result.approximate_gradient) {
    context.warn("this method's gradient is only approximate");
  }
  // One class of several may well have no variance of its own, so the widest prior is judged.
  const std::vector<Prior> priors = setup.process.priors(values);
  const Prior& widest = *std::ranges::max_element(priors, {}, [&](const Prior& prior) {
    return prior.variance(setup.train.inputs.slice(0, 1))[0];
  });
  if (was_tuned) {
    warn_if_uninformative(widest, result.posterior.get(), setup, context);
    warn_of_large_weights(setup.train.targets.weights, context);
    if (setup.train.targets.kind() == TargetKind::reals) {
      warn_of_copies(setup.train, context);
    }
    if (setup.process.likelihood->as<FactorizedForm>() != nullptr) {
      warn_of_ties(setup.train.targets, context);
    }
  }
  if (result.posterior && setup.options.at("prediction").text() == "averaged") {
    warn_if_too_even(*result.posterior, *setup.process.likelihood, setup.train, context);
  }
  warn_of_rounding(widest, result.posterior.get(), setup.train, context);
}

}  // namespace gpclab::gp
