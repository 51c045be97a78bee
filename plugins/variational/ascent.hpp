#pragma once

#include "family.hpp"
#include "site_bound.hpp"

namespace gpclab::variational {

/// One Gaussian q, and the bound Σ h_i - KL(q, prior) there.
struct State {
  std::shared_ptr<const Spread> spread{};
  /// a, n x D.
  Matrix weights{};
  Family::Shift shift{};
  Marginals q{};
  Terms terms{};
  double bound = 0;
  /// How far the weights are from the best for this spread, by the measure of Stopping::tolerance.
  double mean_residual = 0;

  /// Its sites, which suit nearby problems far better than its weights do.
  [[nodiscard]] NamedArrays warm_start(const SiteBound& sites) const;
};

struct Stopping {
  /// On the changes that the sites ask of each marginal, relative to its own spread.
  double tolerance;
  Index max_iterations;
};

struct Ascent {
  State state;
  Summary summary;
};

/// Maximises the bound over the family. `warm_start` may be null.
Ascent ascend(const SiteBound& sites, const Family& family, const NamedArrays* warm_start,
              const Stopping& stopping, const Context& context);

}  // namespace gpclab::variational
