#include "model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpclab/base/parallel.hpp"

namespace gpclab::gp {
namespace {

// One job predicts this many rows, or fewer if their mixtures would have too many components in
// all.
constexpr Index kLargestBatch = 256;
constexpr Index kComponentsInBatch = Index{1} << 22U;

/// Raises negative variances to zero, and returns the lowest that it found, or 0.
double clip_variances(LatentMarginals& latent) {
  const Index latents = latent.means.cols();
  double lowest = 0;
  for (Index c = 0; c < latents; ++c) {
    auto variances = latent.covariance.col(c * latents + c);
    lowest = std::min(lowest, variances.minCoeff());
    variances = variances.cwiseMax(0);
  }
  return lowest;
}

void report_clipping(double lowest, const Context& context) {
  if (lowest < 0) {
    context.warn(fmt::format("negative latent variances (down to {:.2g}) were set to 0", lowest));
  }
}

class GpModel final : public Model {
 public:
  explicit GpModel(Fitted fitted) : fitted_(std::move(fitted)) {}

  [[nodiscard]] const Summary& summary() const override { return fitted_.summary; }

  [[nodiscard]] Prediction predict(const Inputs& inputs, const Context& context) const override {
    const Index batch =
        std::clamp<Index>(kComponentsInBatch / posterior().components(), 1, kLargestBatch);
    std::vector<Prediction> parts(block_count(inputs.size(), batch));
    std::vector<double> lowest(parts.size() + 1);
    parallel_blocks(inputs.size(), batch, [&](Index begin, Index count) {
      context.checkpoint();
      LatentMarginals latent = posterior().marginals(prepared(inputs.slice(begin, count)));
      lowest[begin / batch] = clip_variances(latent);
      parts[begin / batch] = through_likelihood(latent);
    });
    report_clipping(std::ranges::min(lowest), context);
    return concatenate(parts);
  }

  [[nodiscard]] std::optional<Prediction> leave_one_out(const Context& context) const override {
    auto latent = posterior().leave_one_out();
    if (!latent) {
      return std::nullopt;
    }
    report_clipping(clip_variances(*latent), context);
    return through_likelihood(*latent);
  }

  [[nodiscard]] std::optional<Matrix> draw_latent(const Inputs& inputs, Index count,
                                                  const Context& context) const override {
    return posterior().draw(prepared(inputs), count, context.random.fork("draws"));
  }

 private:
  [[nodiscard]] const Posterior& posterior() const {
    if (!fitted_.posterior) {
      throw std::logic_error("this model was fitted without asking for predictions");
    }
    return *fitted_.posterior;
  }

  [[nodiscard]] Inputs prepared(const Inputs& inputs) const {
    return fitted_.standardizer ? (*fitted_.standardizer)(inputs) : inputs;
  }

  [[nodiscard]] Prediction through_likelihood(const LatentMarginals& latent) const {
    if (fitted_.averaged) {
      return fitted_.likelihood->predict(fitted_.likelihood_values, latent);
    }
    const LatentMarginals point{.means = latent.mean(), .covariance = 0 * latent.covariance};
    Prediction prediction = fitted_.likelihood->predict(fitted_.likelihood_values, point);
    prediction.latent_variance = latent.variance();
    return prediction;
  }

  Fitted fitted_;
};

}  // namespace

std::unique_ptr<Model> make_model(Fitted fitted) {
  return std::make_unique<GpModel>(std::move(fitted));
}

}  // namespace gpclab::gp
