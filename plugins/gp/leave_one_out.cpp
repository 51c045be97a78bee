// Predictions at other inputs, each without one training case.
//
// Removing site i changes a Gaussian posterior only through f_i, whose marginal N(μ, V) becomes the
// cavity N(μ - V' a, V'). So the latent values g at another input get ∫ q(g | f_i) cavity(f_i)
// df_i. With S = Cov(g, f_i), the site's precision W and G = (I - W V)⁻¹ = I + W V', their mean
// falls by S G a and their covariance grows by S G W Sᵀ. Nothing is inverted, so V and W may be
// singular.
#include <fmt/format.h>

#include <algorithm>

#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/blocks.hpp"
#include "model.hpp"

namespace gpclab::gp {
namespace {

/// The blocks Cov(f(first_i), f(second_i)), from the joint covariance of the joined inputs.
Matrix paired_covariances(const Matrix& joint, Index pairs) {
  const Index latents = joint.rows() / (2 * pairs);
  return Matrix::NullaryExpr(pairs, latents * latents, [&](Index i, Index entry) {
    return joint(entry % latents * 2 * pairs + i, entry / latents * 2 * pairs + pairs + i);
  });
}

}  // namespace

std::optional<Prediction> GpModel::leave_one_out_at(const Inputs& inputs,
                                                    const Context& context) const {
  if (inputs.size() != all_rows_.size()) {
    throw InputError("leaving one out needs an input for each training row");
  }
  std::optional<Sites> sites = posterior().sites();
  const bool is_jointly_gaussian =
      sites && posterior().joint_covariance(all_rows_.inputs.slice(0, 1));
  std::optional<LatentMarginals> cavity = is_jointly_gaussian ? cavities() : std::nullopt;
  if (!cavity) {
    return std::nullopt;
  }
  if (!fitted_rows_.empty()) {  // A row of weight 0 has a flat site.
    const Sites fitted = std::exchange(*sites, {Matrix::Zero(inputs.size(), latents_ * latents_),
                                                Matrix::Zero(inputs.size(), latents_)});
    sites->precision(fitted_rows_, Eigen::all) = fitted.precision;
    sites->weights(fitted_rows_, Eigen::all) = fitted.weights;
  }

  // A joint covariance also covers all the unwanted pairs, so the batches are small.
  const Index batch = 16;
  const Inputs prepared = preprocessor_(inputs, context);
  LatentMarginals latent{sites->weights, sites->precision};
  parallel_blocks(inputs.size(), batch, [&](Index begin, Index count) {
    context.checkpoint();
    const Inputs others = prepared.slice(begin, count);
    const LatentMarginals whole = posterior().marginals(others);
    const Matrix shared = paired_covariances(
        posterior()
            .joint_covariance(others.followed_by(all_rows_.inputs.slice(begin, count)))
            .value(),
        count);
    for (Index k = 0, i = begin; k < count; ++k, ++i) {
      const Matrix s = get_block(shared, k);
      const Matrix w = get_block(sites->precision, i);
      const Matrix gain = s + Matrix(s * w) * get_block(cavity->covariance, i);
      const Matrix growth = Matrix(gain * w) * s.transpose();
      latent.means.row(i) = whole.means.row(k) - sites->weights.row(i) * gain.transpose();
      set_block(latent.covariance, i,
                get_block(whole.covariance, k) + (growth + growth.transpose()) / 2);
    }
  });
  if (const double lowest = block_diagonals(latent.covariance).minCoeff(); lowest < 0) {
    context.warn(fmt::format(
        "leaving rows out gave latent variances down to {:.2g}, which count as 0", lowest));
    for (Index c = 0; c < latents_; ++c) {
      latent.covariance.col(c * latents_ + c) = latent.covariance.col(c * latents_ + c).cwiseMax(0);
    }
  }
  return preprocessor_.restore(through_likelihood(latent, all_rows_.targets, !is_gaussian(), 0));
}

}  // namespace gpclab::gp
