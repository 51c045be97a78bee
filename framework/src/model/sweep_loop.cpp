#include "model/sweep_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace gpclab {
namespace {

/// The update, if there is one that leaves q proper.
std::optional<Site> proper_update(const SiteState& state, const std::optional<Site>& update) {
  const auto next = state.marginal.variance >= 0 ? update : std::nullopt;
  if (next && !std::isfinite(next->precision + next->shift)) {
    throw NumericalError(
        fmt::format("the update of site {} is not finite, at a marginal with mean {:.3g} and "
                    "variance {:.3g}",
                    state.y.row + 1, state.marginal.mean, state.marginal.variance));
  }
  return next && variance_ratio(state, *next) > 0 ? next : std::nullopt;
}

}  // namespace

SweepLoop::SweepLoop(const SiteInference& method, const ScalarLikelihood& likelihood,
                     const Observations& y, std::unique_ptr<SiteSweeps> q,
                     const SweepSettings& settings, bool may_adapt)
    : method_(method),
      likelihood_(likelihood),
      y_(y),
      q_(std::move(q)),
      settings_(settings),
      may_adapt_(may_adapt && q_->can_adapt()),
      damping_(settings.damping) {}

bool SweepLoop::run(const NamedArrays* warm_start, const Context& context) {
  if (warm_start != nullptr) {
    // A negative site might make q improper on the way, so only the others are installed.
    const Matrix& saved = warm_start->at("precision");
    const Vector precision = saved.cwiseMax(0);
    if (may_adapt_) {
      q_->adapt({precision, 1, settings_.tolerance}, context);
    }
    q_->start_from(precision, (saved.array() >= 0).select(warm_start->at("shift"), 0), context);
  }
  if (q_->is_simultaneous() || may_adapt_) {
    update_status(context);
  }
  bool wants_another = may_adapt_ && settings_.polishes;
  while (true) {
    sweep(context);
    ++iterations_;
    update_status(context);
    if (may_adapt_ && skipped_ + status_.improper > 0) {
      return false;
    }
    // Where the solver adapts, one more sweep is cheap, and gives the gradient a further digit.
    if (has_converged() &&
        (!std::exchange(wants_another, false) || status_.residual <= settings_.tolerance / 100)) {
      return true;
    }
    damping_.observe(status_.improper == 0 ? std::optional(status_.residual) : std::nullopt);
    if (iterations_ >= settings_.max_iterations) {
      return true;
    }
  }
}

void SweepLoop::sweep(const Context& context) {
  const auto known_rule = [&](Index i, const Gaussian& /*marginal*/) {
    return damped(status_.states[i], status_.updates[i]);
  };
  const auto rule = [&](Index i, const Gaussian& marginal) {
    const SiteState state{likelihood_, y_[i], marginal, q_->site(i)};
    return damped(state, update_if_defined(method_, state));
  };
  const auto batch_rule = [&](Index first, std::span<const Gaussian> marginals) {
    const std::vector<SiteState> states = states_of(first, marginals);
    std::vector<Site> next(states.size());
    std::ranges::transform(states, method_.updates(states), next.begin(),
                           std::bind_front(&SweepLoop::damped, this));
    return next;
  };
  if (q_->is_simultaneous()) {  // The test of convergence has already found the updates.
    q_->sweep(known_rule, context);
  } else if (method_.takes_batches()) {
    q_->sweep_in_batches(batch_rule, context);
  } else {
    q_->sweep(rule, context);
  }
}

void SweepLoop::update_status(const Context& context) {
  const bool is_last = iterations_ >= settings_.max_iterations;
  Vector precision;
  do {
    status_ = {states_of(0, q_->marginals())};
    status_.updates = method_.updates(status_.states);
    precision = q_->precision();
    for (const SiteState& state : status_.states) {
      if (const auto next = proper_update(state, status_.updates[state.y.row])) {
        status_.residual = std::max(status_.residual, state.movement(*next));
        precision[state.y.row] = next->precision;
      } else {
        ++status_.improper;
      }
    }
  } while (may_adapt_ &&
           q_->adapt({precision, is_last ? 0 : status_.residual, settings_.tolerance}, context));
}

std::vector<SiteState> SweepLoop::states_of(Index first,
                                            std::span<const Gaussian> marginals) const {
  std::vector<SiteState> states;
  states.reserve(marginals.size());
  for (Index i = first; const Gaussian& marginal : marginals) {
    states.push_back({likelihood_, y_[i], marginal, q_->site(i)});
    ++i;
  }
  return states;
}

Site SweepLoop::damped(const SiteState& state, const std::optional<Site>& update) {
  const auto next = proper_update(state, update);
  skipped_ += next ? 0 : 1;
  return next ? damping_.between(state.site, *next) : state.site;
}

}  // namespace gpclab
