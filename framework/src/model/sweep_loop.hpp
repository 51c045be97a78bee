// The sweeps of a SiteInference, from their start to a fixed point.
#pragma once

#include <limits>

#include "gpclab/model/site_inference.hpp"

namespace gpclab {

/// The factor by which a marginal's variance changes when its site is replaced.
inline double variance_ratio(const SiteState& state, const Site& next) {
  return 1 / (1 + (next.precision - state.site.precision) * state.marginal.variance);
}

inline std::optional<Site> update_if_defined(const SiteInference& method, const SiteState& state) {
  return state.marginal.variance >= 0 ? method.update(state) : std::nullopt;
}

/// The share of each update that is held back. It rises whenever several sweeps in a row fail to
/// beat the best residual so far.
class Damping {
 public:
  explicit Damping(double share) : share_(share) {}

  [[nodiscard]] double share() const { return share_; }
  [[nodiscard]] Site between(const Site& old, const Site& next) const {
    return {std::lerp(next.precision, old.precision, share_),
            std::lerp(next.shift, old.shift, share_)};
  }

  /// There is no residual if some site has no update.
  void observe(std::optional<double> residual) {
    if (residual && *residual < best_) {
      best_ = *residual;
      idle_ = 0;
    } else if (++idle_ == kPatience) {
      *this = Damping(std::max(share_, std::min((1 + share_) / 2, kMost)));
    }
  }

 private:
  static constexpr Index kPatience = 4;
  static constexpr double kMost = 0.9;

  double share_;
  double best_ = std::numeric_limits<double>::infinity();
  Index idle_ = 0;
};

/// The state of the sites between two sweeps.
struct SweepStatus {
  std::vector<SiteState> states{};
  std::vector<std::optional<Site>> updates{};
  /// The largest movement of those that have an update.
  double residual = 0;
  Index improper = 0;
};

struct SweepSettings {
  double tolerance;
  Index max_iterations;
  double damping;
  /// Whether digits beyond the tolerance are worth a little work.
  bool polishes;
};

class SweepLoop {
 public:
  /// If it `may_adapt`, the solver may save work at the price of errors within the tolerance.
  SweepLoop(const SiteInference& method, const ScalarLikelihood& likelihood, const Observations& y,
            std::unique_ptr<SiteSweeps> q, const SweepSettings& settings, bool may_adapt);

  /// Returns false, and stops early, if a site has no update while the solver may adapt. Its errors
  /// could be the cause.
  [[nodiscard]] bool run(const NamedArrays* warm_start, const Context& context);

  [[nodiscard]] const SiteSweeps& sweeps() const { return *q_; }
  [[nodiscard]] const SweepStatus& status() const { return status_; }
  [[nodiscard]] bool has_converged() const {
    return status_.improper == 0 && status_.residual <= settings_.tolerance;
  }
  [[nodiscard]] Index iterations() const { return iterations_; }
  [[nodiscard]] Index skipped() const { return skipped_; }
  [[nodiscard]] double damping() const { return damping_.share(); }

 private:
  void sweep(const Context& context);
  /// Finds every site's update, at marginals that are accurate enough for it.
  void update_status(const Context& context);

  [[nodiscard]] std::vector<SiteState> states_of(Index first,
                                                 std::span<const Gaussian> marginals) const;
  [[nodiscard]] Site damped(const SiteState& state, const std::optional<Site>& update);

  const SiteInference& method_;
  const ScalarLikelihood& likelihood_;
  const Observations& y_;
  std::unique_ptr<SiteSweeps> q_;
  SweepSettings settings_;
  bool may_adapt_;
  Damping damping_;
  SweepStatus status_;
  Index iterations_ = 0;
  Index skipped_ = 0;
};

}  // namespace gpclab
