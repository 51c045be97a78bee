// What both orthant samplers share: the evidence as the probability of a box.
#pragma once

#include "geometry.hpp"
#include "sampler.hpp"

namespace gpclab::orthant {

using GroupSampler =
    std::function<std::vector<Group>(const Geometry&, const GroupRequest&, const Context&)>;

/// Small groups are sampled together up to this many particles, so that they share their products.
inline constexpr Index kParticlesTogether = 512;

class Box final : public Integrand {
 public:
  Box(const Problem& problem, const Geometry& geometry, const GroupSampler& sample_group);

  [[nodiscard]] Index dimension() const override { return geometry_.size(); }
  [[nodiscard]] Index fewest_particles() const override { return geometry_.has_sites() ? 2 : 1; }
  [[nodiscard]] bool is_probability() const override { return true; }
  [[nodiscard]] Index groups_together(Index particles) const override {
    return geometry_.has_sites() ? std::max<Index>(kParticlesTogether / particles, 1) : 1;
  }
  [[nodiscard]] std::vector<Group> sample(const GroupRequest& request,
                                          const Context& context) const override {
    return sample_group_(geometry_, request, context);
  }
  [[nodiscard]] GroupGradient gradient(const Group& group) const override;
  [[nodiscard]] PriorAdjoint adjoint(const Vector& mean, Matrix matrix) const override;

 private:
  const Problem& problem_;
  const Geometry& geometry_;
  const GroupSampler& sample_group_;
  /// Only the gradient in a likelihood's hyperparameters needs these.
  Vector conditional_sd_;
};

/// The standard deviation of each variable of the geometry given all the others, 1 / √(R⁻¹)_ii.
Vector conditional_sds(const Geometry& geometry);

/// Works like run_groups, and gives the particles their basis.
SamplingResult sample_box(const Problem& problem, Geometry geometry,
                          const GroupSampler& sample_group, const SamplingBudget& budget,
                          const std::string& remedy, const Context& context);

/// States the capabilities and requirements that both samplers share.
class BoxSampler : public Inference {
 public:
  explicit BoxSampler(const SamplingBudget& budget) : budget_(budget) {}

  [[nodiscard]] std::optional<std::string> why_unsupported(
      const Likelihood& likelihood) const override;
  [[nodiscard]] bool has_gradient() const final { return true; }
  [[nodiscard]] bool has_joint_covariance() const final { return false; }
  [[nodiscard]] double memory(const ProblemSize& size) const final;
  [[nodiscard]] double operations(const ProblemSize& size) const override;

 protected:
  SamplingBudget budget_;
};

}  // namespace gpclab::orthant
