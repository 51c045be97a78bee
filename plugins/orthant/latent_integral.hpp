// The evidence as an integral over the latent values, sampled under a ladder of proposals.
#pragma once

#include "groups.hpp"
#include "latent_proposal.hpp"

namespace gpclab::orthant {

class LatentIntegral final : public Integrand {
 public:
  LatentIntegral(const LatentVariables& variables, const Context& context);

  [[nodiscard]] Index dimension() const override { return variables_.rank(); }
  [[nodiscard]] Index fewest_particles() const override { return std::ssize(proposals_); }
  [[nodiscard]] std::vector<Group> sample(const GroupRequest& request,
                                          const Context& context) const override {
    return request.one_by_one(context, [&](const Context& own) {
      return sample_group(request.particles, request.wants_particles, own);
    });
  }
  /// Samples one group, with the context's random stream.
  [[nodiscard]] Group sample_group(Index particles, bool wants_particles,
                                   const Context& context) const;
  [[nodiscard]] GroupGradient gradient(const Group& group) const override;
  [[nodiscard]] PriorAdjoint adjoint(const Vector& mean, Matrix matrix) const override;

 private:
  /// Returns ½ Σ u vᵀ Φ_b⁻¹ over the rows u of `left` and v of `right`, and over the contrasts.
  [[nodiscard]] Matrix half_products(Matrix left, Matrix right) const;
  [[nodiscard]] PriorAdjoint adjoint_through_pivots(const Vector& mean, const Matrix& matrix) const;

  const LatentVariables& variables_;
  /// The first has the sites at full strength.
  std::vector<LatentProposal> proposals_;
};

}  // namespace gpclab::orthant
