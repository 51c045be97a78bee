#include "gpclab/model/site_inference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "gpclab/base/parallel.hpp"
#include "model/former_names.hpp"

namespace gpclab {
namespace {

std::optional<std::string> lacks_scalar_form(const Likelihood& likelihood) {
  if (likelihood.as<ScalarLikelihood>() == nullptr) {
    return "it needs a likelihood with one latent function";
  }
  return std::nullopt;
}

/// The factor by which a marginal's variance changes when its site is replaced.
double variance_ratio(const SiteState& state, const Site& next) {
  return 1 / (1 + (next.precision - state.site.precision) * state.marginal.variance);
}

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

std::optional<Site> update_if_defined(const SiteInference& method, const SiteState& state) {
  return state.marginal.variance >= 0 ? method.update(state) : std::nullopt;
}

/// Collects a function's results for all the states, in parallel if they are many.
template <class Function>
auto for_each_site(std::span<const SiteState> states, const Function& function) {
  std::vector<std::invoke_result_t<Function, const SiteState&>> all(states.size());
  parallel_blocks(std::ssize(states), 1024, [&](Index begin, Index count) {
    std::ranges::transform(states.subspan(begin, count), all.begin() + begin, function);
  });
  return all;
}

/// Installs only the positive sites of a warm start. A negative one might make q improper on the
/// way.
void install_sites(SiteSweeps& q, const NamedArrays& saved, const Context& context) {
  const Matrix& precision = saved.at("precision");
  q.start_from(precision.cwiseMax(0), (precision.array() >= 0).select(saved.at("shift"), 0),
               context);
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

std::vector<SiteState> states_of(const SiteSweeps& q, const ScalarLikelihood& likelihood,
                                 const Observations& y, Index first,
                                 std::span<const Gaussian> marginals) {
  std::vector<SiteState> states;
  states.reserve(marginals.size());
  for (Index i = first; const Gaussian& marginal : marginals) {
    states.push_back({likelihood, y[i], marginal, q.site(i)});
    ++i;
  }
  return states;
}

SweepStatus status_of(const SiteInference& method, const SiteSweeps& q,
                      const ScalarLikelihood& likelihood, const Observations& y) {
  SweepStatus all{states_of(q, likelihood, y, 0, q.marginals())};
  all.updates = method.updates(all.states);
  for (const SiteState& state : all.states) {
    if (const auto next = proper_update(state, all.updates[state.y.row])) {
      all.residual = std::max(all.residual, state.movement(*next));
    } else {
      ++all.improper;
    }
  }
  return all;
}

/// A posterior that has its leave-one-out marginals at hand: they are the cavities.
class WithCavities final : public Posterior {
 public:
  WithCavities(std::shared_ptr<const Posterior> inner, std::span<const SiteState> states)
      : inner_(std::move(inner)) {
    const auto proper = [](const SiteState& state) { return state.cavity().has_value(); };
    const auto column = [&](double Gaussian::*moment) -> Matrix {
      return Vector::NullaryExpr(std::ssize(states),
                                 [&](Index i) { return *states[i].cavity().*moment; });
    };
    if (!states.empty() && std::ranges::all_of(states, proper)) {
      cavities_ = {.means = column(&Gaussian::mean), .covariance = column(&Gaussian::variance)};
    }
  }

  [[nodiscard]] LatentMarginals marginals(const Inputs& inputs) const override {
    return inner_->marginals(inputs);
  }
  [[nodiscard]] std::optional<Matrix> joint_covariance(const Inputs& inputs) const override {
    return inner_->joint_covariance(inputs);
  }
  [[nodiscard]] NamedArrays save() const override { return inner_->save(); }
  [[nodiscard]] std::optional<Sites> sites() const override { return inner_->sites(); }
  [[nodiscard]] std::optional<LatentMarginals> leave_one_out() const override { return cavities_; }

 private:
  std::shared_ptr<const Posterior> inner_;
  std::optional<LatentMarginals> cavities_;
};

}  // namespace

// No variance is a divisor in these three, since K may hold zeros.

Site matching_site(const Gaussian& base, const Tilted& tilted) {
  const double shrinkage = 1 + base.variance * tilted.curvature;
  return {-tilted.curvature / shrinkage, (tilted.slope - tilted.curvature * base.mean) / shrinkage};
}

std::optional<Gaussian> SiteState::cavity(double power) const {
  const double kept = 1 - power * site.precision * marginal.variance;
  if (!(kept > 0)) {
    return std::nullopt;
  }
  const double variance = marginal.variance / kept;
  return Gaussian{marginal.mean - variance * power * site.slope_at(marginal.mean), variance};
}

double SiteState::log_site_integral(double power) const {
  const double variance = cavity(power).value().variance;
  const double slope = power * site.slope_at(marginal.mean);
  return -(std::log1p(power * site.precision * variance) + variance * slope * slope) / 2;
}

double SiteState::movement(const Site& next) const {
  const double g = variance_ratio(*this, next);
  const double pull = next.slope_at(marginal.mean) - site.slope_at(marginal.mean);
  return std::max(std::abs(g * pull) * std::sqrt(marginal.variance), std::abs(std::sqrt(g) - 1));
}

SiteInference::SiteInference(const Options& options, const std::string& name)
    : name_(name.empty() ? options["type"].text() : name),
      tolerance_(options["tolerance"].number()),
      max_iterations_(options["max_iterations"].integer()),
      damping_(options["damping"].number()),
      low_rank_(Covariance::allowed_root(options)) {}

std::vector<Option> SiteInference::options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {Option::number("tolerance",
                      "Stop when no update would move a marginal's mean or standard deviation by "
                      "more than this, in marginal standard deviations.")
           .above(0)
           .by_default("1e-4"),
       Option::integer("max_iterations", "The most sweeps over the sites.")
           .at_least(1)
           .by_default("100"),
       Option::number("damping",
                      "The share of each update that is held back. It rises by itself if the "
                      "sweeps make no progress.")
           .at_least(0)
           .below(1)
           .by_default("0"),
       Covariance::option()});
  return own;
}

Evidence SiteInference::evidence_term(const SiteState& state) const {
  return {state.likelihood.expected(state.y, state.marginal).value +
              state.site.precision * state.marginal.variance / 2,
          Evidence::Kind::lower_bound};
}

void SiteInference::backpropagate_term(const SiteState& state, Gradients gradients) const {
  const auto term = [&](Parameters parameters) {
    const Observation y{state.y.targets, state.y.row, parameters};
    return evidence_term({state.likelihood, y, state.marginal, state.site}).value;
  };
  state.likelihood.add_numerical_gradient(term, state.y.parameters, gradients);
}

std::vector<std::optional<Site>> SiteInference::updates(std::span<const SiteState> states) const {
  return for_each_site(states,
                       [&](const SiteState& state) { return update_if_defined(*this, state); });
}

std::vector<Evidence> SiteInference::evidence_terms(std::span<const SiteState> states) const {
  return for_each_site(states, [&](const SiteState& state) { return evidence_term(state); });
}

void SiteInference::backpropagate_terms(std::span<const SiteState> states,
                                        Gradients gradients) const {
  for (const SiteState& state : states) {
    backpropagate_term(state, gradients);
  }
}

std::optional<std::string> SiteInference::why_unsupported(const Likelihood& likelihood) const {
  return under_either_name<Likelihood>(
      *this, 1, [&] { return objection(likelihood); },
      [&] { return lacks_scalar_form(likelihood); });
}

std::optional<std::string> SiteInference::objection(const Likelihood& likelihood) const {
  return under_either_name<Likelihood>(
      *this, 1, [&] { return why_unsupported(likelihood); },
      [&] { return lacks_scalar_form(likelihood); });
}

bool SiteInference::uses_solver(const Likelihood& likelihood) const {
  return !lacks_scalar_form(likelihood);
}

double SiteInference::memory(const ProblemSize& size) const {
  return 3 * size.covariance_bytes(low_rank_);
}

SiteInference::SweepResult SiteInference::run_sweeps(const ScalarLikelihood& likelihood,
                                                     const Observations& y, const Vector& mean,
                                                     const CovarianceOperator& covariance,
                                                     const NamedArrays* warm_start,
                                                     const Context& context) const {
  std::unique_ptr<SiteSweeps> q = covariance.sweeps(mean);
  if (warm_start != nullptr) {
    install_sites(*q, *warm_start, context);
  }
  Damping damping(damping_);
  Index skipped = 0;
  const auto damped = [&](const SiteState& state, const std::optional<Site>& update) {
    const auto next = proper_update(state, update);
    skipped += next ? 0 : 1;
    return next ? damping.between(state.site, *next) : state.site;
  };
  const auto rule = [&](Index i, const Gaussian& marginal) {
    const SiteState state{likelihood, y[i], marginal, q->site(i)};
    return damped(state, update_if_defined(*this, state));
  };
  const auto batch_rule = [&](Index first, std::span<const Gaussian> marginals) {
    const std::vector<SiteState> states = states_of(*q, likelihood, y, first, marginals);
    std::vector<Site> next(states.size());
    std::ranges::transform(states, updates(states), next.begin(), damped);
    return next;
  };
  Summary summary{.status = Status::not_converged};
  SweepStatus last = q->is_simultaneous() ? status_of(*this, *q, likelihood, y) : SweepStatus();
  while (summary.status != Status::converged && summary.iterations < max_iterations_) {
    if (q->is_simultaneous()) {  // The test of convergence has already found the updates.
      q->sweep([&](Index i, const Gaussian&) { return damped(last.states[i], last.updates[i]); },
               context);
    } else if (takes_batches()) {
      q->sweep_in_batches(batch_rule, context);
    } else {
      q->sweep(rule, context);
    }
    ++summary.iterations;
    last = status_of(*this, *q, likelihood, y);
    if (last.improper == 0 && last.residual <= tolerance_) {
      summary.status = Status::converged;
    } else {
      damping.observe(last.improper == 0 ? std::optional(last.residual) : std::nullopt);
    }
  }

  if (skipped > 0) {
    context.warn(
        fmt::format("{} skipped {} site updates whose cavity was improper, or that would have made "
                    "the posterior so",
                    name_, skipped));
  }
  review(last.states, context);
  if (damping.share() > damping_) {
    context.warn(fmt::format("{} made no progress for a while, and raised its damping to {:g}",
                             name_, damping.share()));
  }
  if (last.improper > 0) {
    last.states.clear();
    context.warn(
        fmt::format("{} stopped after {} sweeps with {} sites that have no proper update, so it "
                    "has no evidence",
                    name_, summary.iterations, last.improper));
  } else if (summary.status != Status::converged) {
    context.warn(fmt::format(
        "{} stopped after {} sweeps, {:.2g} standard deviations from its fixed point (tolerance "
        "{:g})",
        name_, summary.iterations, last.residual, tolerance_));
  }
  const Vector precision = q->precision();
  const Vector shift = q->shift();
  summary.diagnostics = {{"residual", last.residual},
                         {"damping", damping.share()},
                         {"skipped_updates", skipped},
                         {"negative_sites", (precision.array() < 0).count()}};

  // A fresh factor is free of the rounding that the sweeps gathered, and takes their memory.
  q.reset();
  auto system = covariance.with_sites(precision);
  const Vector a = system->weights(shift - precision.cwiseProduct(mean));
  if (!last.states.empty()) {
    // Σ terms - ½ log |I + K T| - ½ (μ - m)ᵀ K⁻¹ (μ - m), where no part grows as a precision
    // vanishes. The last is in a form that is stationary in a, and so forgives its error.
    Evidence total{(a.dot(covariance * a) - system->log_determinant()) / 2};
    const std::vector<Evidence> terms = evidence_terms(last.states);
    for (const SiteState& state : last.states) {
      const Evidence& term = terms[state.y.row];
      total = {
          total.value + term.value - a[state.y.row] * (state.marginal.mean - mean[state.y.row]),
          term.kind};
    }
    summary.log_evidence = total;
  }
  return {std::move(last.states),
          precision,
          a,
          std::move(system),
          {.summary = summary, .warm_start = {{"precision", precision}, {"shift", shift}}}};
}

Solution SiteInference::infer(const Problem& problem, const Context& context) const {
  const auto solve_from = [&](const NamedArrays* start, const Context& own) {
    Problem started = problem;
    started.warm_start = start;
    return solve(started, Solver::chosen(problem.solver, low_rank_), own);
  };
  return solve_from_two_starts(problem, solve_from, context);
}

Solution SiteInference::solve(const Problem& problem, const Solver& solver,
                              const Context& context) const {
  const auto covariance = solver.covariance(
      {problem.prior(), problem.inputs, problem.wants_gradient && has_gradient(), problem.is_final},
      context);
  auto [states, precision, a, system, solution] =
      run_sweeps(problem.likelihood.as_known<ScalarLikelihood>(), problem.observations,
                 problem.prior().mean(problem.inputs), *covariance, problem.warm_start, context);
  if (!covariance->is_accurate({precision, a}, solution.summary, context)) {
    return solve(problem, *Solver::dense(), context);
  }
  if (problem.wants_gradient && has_gradient() && !states.empty()) {
    EvidenceAdjoint& adjoint = solution.adjoint.emplace();
    adjoint.priors.emplace_back(system->adjoint(a, a / 2)).mean = a;
    adjoint.likelihood = zeros_like(problem.observations.parameters);
    backpropagate_terms(states, adjoint.likelihood);
  }
  solution.posterior = std::make_shared<WithCavities>(std::move(*system).posterior(a), states);
  return std::move(solution);
}

}  // namespace gpclab
