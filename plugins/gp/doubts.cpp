#include "doubts.hpp"

#include <fmt/format.h>

#include <limits>

namespace gpclab::gp {
namespace {

constexpr Index kSampledRows = 128;
constexpr double kNegligible = 0.02;  // on the latent scale, where a link is about 1 wide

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

void warn_if_uninformative(const Prior& prior, const Posterior* posterior, const Inputs& train,
                           const Context& context) {
  std::vector<Index> rows;
  for (Index row = 0; row < train.size(); row += 1 + train.size() / kSampledRows) {
    rows.push_back(row);
  }
  const Inputs sample = train.select(rows);
  if (isolated_share(prior, train, rows) > 0.75) {
    context.warn(
        "under the tuned kernel most rows are uncorrelated with all others, so new rows get the "
        "prior's "
        "prediction; try longer starting length scales, or restarts");
  } else if (const double variance = prior.variance(sample).maxCoeff(); variance < kNegligible) {
    context.warn(fmt::format(
        "the tuned kernel variance is heading for 0 (it is {:.2g}): the model finds nothing in "
        "the features",
        variance));
  } else if (posterior != nullptr) {
    const Matrix mean = posterior->marginals(sample).mean();
    if ((mean.colwise().maxCoeff() - mean.colwise().minCoeff()).maxCoeff() < kNegligible) {
      context.warn(
          "the tuned model predicts the same for every training row; unless the features "
          "are uninformative, try restarts or other starting values");
    }
  }
}

void warn_of_rounding(const Prior& prior, const Posterior* posterior, const Inputs& train,
                      const Context& context) {
  // An error of one rounding unit in K_ii moves the log evidence by up to τ_i times as much, for
  // the site precision τ_i, which is below 1 for the usual links.
  const Vector variance = prior.variance(train);
  const auto sites = posterior != nullptr ? posterior->sites() : std::nullopt;
  const double error =
      std::numeric_limits<double>::epsilon() *
      (sites ? sites->precision.cwiseAbs().rowwise().maxCoeff().dot(variance) : variance.sum());
  if (error > 1e-4) {
    context.warn(fmt::format(
        "at kernel variances up to {:.2g}, rounding may move the log evidence by {:.1g} or more; "
        "lower the variance or standardize the features",
        variance.maxCoeff(), error));
  }
}

}  // namespace gpclab::gp
