// Independent groups of particles, and what is kept of them.
#pragma once

#include <limits>

#include "gpclab/model/particles.hpp"
#include "gradient.hpp"

namespace gpclab::orthant {

/// The logarithm of the estimate of a group that has lost all of its particles.
inline constexpr double kLost = -std::numeric_limits<double>::infinity();

/// One unbiased estimate of Z, and the particles behind it.
struct Group {
  double log_estimate = kLost;
  /// They sum to 1.
  Vector weights{};
  /// A row w for each particle, with z = m + C w. It is empty unless it was asked for.
  Matrix whitened{};
};

struct GroupRequest {
  const Geometry& geometry;
  Index particles;
  bool wants_particles;
};

/// Draws from the context's random stream.
using GroupSampler = std::function<Group(const GroupRequest&, const Context&)>;

/// Each group has its own random stream, and groups are pooled in order, so neither the threads nor
/// the rounds in which they ran leave a trace.
class Pool {
 public:
  Pool(const Problem& problem, const Geometry& geometry, const GroupSampler& sample_group,
       Index group_size, Index kept_groups);

  [[nodiscard]] Index size() const { return std::ssize(log_estimates_); }
  [[nodiscard]] Index group_size() const { return group_size_; }
  [[nodiscard]] VectorView log_estimates() const {
    return Eigen::Map<const Vector>(log_estimates_.data(), size());
  }

  /// Runs groups until there are `total`.
  void grow(Index total, const Context& context);

  /// If the problem wants a gradient.
  [[nodiscard]] std::optional<EvidenceAdjoint> take_adjoint();
  /// The basis and its factor are left to the caller.
  [[nodiscard]] Particles take_particles();

 private:
  const Problem& problem_;
  const Geometry& geometry_;
  const GroupSampler& sample_group_;
  Index group_size_;
  Index kept_groups_;
  std::vector<double> log_estimates_;
  std::vector<Group> kept_;
  std::optional<PooledGradient> gradient_;
};

}  // namespace gpclab::orthant
