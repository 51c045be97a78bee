// Running independent groups of particles, and combining their results.
#pragma once

#include <limits>

#include "gpclab/model/particles.hpp"
#include "pooled_gradient.hpp"

namespace gpclab::orthant {

/// A group that has lost all its particles has this log estimate.
inline constexpr double kCollapsed = -std::numeric_limits<double>::infinity();

/// Holds one unbiased estimate of Z, and the particles that gave it.
struct Group {
  double log_estimate = kCollapsed;
  /// The weights sum to 1.
  Vector weights{};
  /// Each row is one particle's w, where z = m + C w. The matrix is empty unless it was requested.
  Matrix whitened{};
};

/// Asks for an independent group from each random stream.
struct GroupRequest {
  std::span<const RandomStream> streams;
  Index particles;
  bool wants_particles;

  /// Calls sample(context) for each stream in turn.
  [[nodiscard]] std::vector<Group> one_by_one(Context context, const auto& sample) const {
    std::vector<Group> groups;
    for (const RandomStream& stream : streams) {
      context.random = stream;
      groups.push_back(sample(context));
    }
    return groups;
  }
};

/// An evidence, as a sampler sees it.
class Integrand {
 public:
  virtual ~Integrand() = default;

  /// The length of a particle's w.
  [[nodiscard]] virtual Index dimension() const = 0;
  /// A group needs a particle for each proposal.
  [[nodiscard]] virtual Index fewest_particles() const = 0;
  /// Whether it is the probability of a box, which may be all but 1.
  [[nodiscard]] virtual bool is_probability() const { return false; }

  /// How many groups of this size are best sampled together.
  [[nodiscard]] virtual Index groups_together(Index /*particles*/) const { return 1; }
  [[nodiscard]] virtual std::vector<Group> sample(const GroupRequest& request,
                                                  const Context& context) const = 0;
  [[nodiscard]] virtual GroupGradient gradient(const Group& group) const = 0;
  /// Turns the average of the groups' gradients into the prior's adjoint.
  [[nodiscard]] virtual PriorAdjoint adjoint(const Vector& mean, Matrix matrix) const = 0;
};

/// Each group has its own random stream, and groups are combined in order. So the result does not
/// depend on the threads or the rounds in which they ran.
class ParticleGroups {
 public:
  /// The first `kept_groups` are kept for predictions, resampled to `kept_size` if that is smaller.
  ParticleGroups(const Problem& problem, const Integrand& integrand, Index group_size,
                 Index kept_groups, Index kept_size);

  [[nodiscard]] Index size() const { return std::ssize(log_estimates_); }
  [[nodiscard]] Index group_size() const { return group_size_; }
  [[nodiscard]] VectorView log_estimates() const {
    return Eigen::Map<const Vector>(log_estimates_.data(), size());
  }

  /// Runs groups until there are `total`.
  void grow(Index total, const Context& context);

  /// Returns the adjoint, if the problem wants a gradient.
  [[nodiscard]] std::optional<EvidenceAdjoint> take_adjoint();
  /// Returns the kept particles. The caller must set their basis and its factor.
  [[nodiscard]] Particles take_particles();

 private:
  /// Samples the next groups.
  [[nodiscard]] std::vector<Group> sample(Index count, const Context& context) const;
  void add_gradients(std::span<const Group> groups);

  const Problem& problem_;
  const Integrand& integrand_;
  Index group_size_;
  Index kept_groups_;
  Index kept_size_;
  std::vector<double> log_estimates_;
  std::vector<Group> kept_;
  std::optional<PooledGradient> gradient_;
};

}  // namespace gpclab::orthant
