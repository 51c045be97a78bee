#pragma once

#include "gpclab/model/inference.hpp"

namespace gpclab::ep {

struct Settings {
  /// On the distance of the tilted moments from the marginals, in marginal standard deviations.
  double tolerance;
  Index max_iterations;
  /// The share of each site's change that is held back.
  double damping;
};

/// Where the sweeps ended.
struct FixedPoint {
  Vector precision;
  Vector shift;
  Vector mean;
  /// Each marginal without its own site; empty if any of them is improper.
  std::vector<Gaussian> cavities;
  /// The terms of the log evidence that belong to single sites. They need the cavities.
  double site_evidence;
  Summary summary;
};

/// Tilts a Gaussian by the term that site i stands for.
using Terms = std::function<Tilted(Index i, const Gaussian& cavity)>;

/// Sweeps until every site matches its tilted moments. `warm_start` is null, or has an earlier
/// "precision" and "shift".
FixedPoint propagate(const Terms& terms, const Vector& mean, const Symmetric& gram,
                     const NamedArrays* warm_start, const Settings& settings,
                     const Context& context);

}  // namespace gpclab::ep
