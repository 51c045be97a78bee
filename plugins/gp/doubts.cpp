#include "doubts.hpp"

#include <fmt/format.h>

#include <limits>

namespace gpclab::gp {
namespace {

constexpr Index kSampledRows = 128;
constexpr double kNegligible = 0.02;  // on the latent scale, where a link is about 1 wide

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
  const Matrix cross = prior.cross(train, train.select(rows));
  return Vector::NullaryExpr(
             cross.cols(),
             [&](Index j) {
               const Index correlated =
                   (cross.col(j).array().abs() > kNegligible * sd * sd[rows[j]]).count();
               return correlated <= 1 ? 1.0 : 0.0;  // one is the row itself
             })
      .mean();
}

}  // namespace

void warn_if_uninformative(const Prior& prior, const Posterior* posterior, const Dataset& data,
                           const Context& context) {
  const Inputs& train = data.inputs;
  // Real targets have a scale of their own.
  const double unit =
      data.targets.classes.empty() ? column_moments(data.targets.values).sd.maxCoeff() : 1;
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

void warn_if_swamped(const Posterior& posterior, const Likelihood& likelihood, Parameters values,
                     const Inputs& train, const Context& context) {
  const LatentMarginals latent = posterior.marginals(train.select(sampled_rows(train)));
  if (latent.variance().maxCoeff() < 10) {
    return;
  }
  const Prediction averaged = likelihood.predict(values, latent);
  const Prediction at_mean = likelihood.predict(values, {latent.means, 0 * latent.covariance});
  const double share = Vector::NullaryExpr(latent.means.rows(), [&](Index i) {
                         return averaged.label(i) == at_mean.label(i) ? 0.0 : 1.0;
                       }).mean();
  if (share > 0.05) {
    context.warn(fmt::format(
        "the latent variances are so large that averaging over them changes the label of about "
        "{:.0f}% of the training rows; try 'prediction: map', or the inference 'variational_logit'",
        100 * share));
  }
}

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

}  // namespace gpclab::gp
