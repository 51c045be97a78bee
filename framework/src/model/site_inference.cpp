#include "gpclab/model/site_inference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpclab/base/parallel.hpp"
#include "model/former_names.hpp"
#include "model/sweep_loop.hpp"

namespace gpclab {
namespace {

std::optional<std::string> lacks_scalar_form(const Likelihood& likelihood) {
  if (likelihood.as<ScalarLikelihood>() == nullptr) {
    return "it needs a likelihood with one latent function";
  }
  return std::nullopt;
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
  // The sites' errors add up, to about ten times the residual in the latent values.
  const SweepSettings settings{std::max(tolerance_, covariance.resolution() / 10), max_iterations_,
                               damping_, covariance.resolution() == 0};
  std::optional<SweepLoop> loop;
  // Unless the likelihood is log-concave, a small error may lead the sweeps to another mode. And if
  // only a few are allowed, it is their path that is wanted.
  constexpr Index kFewSweeps = 10;
  for (const bool may_adapt : {likelihood.log_concave() && max_iterations_ > kFewSweeps, false}) {
    loop.emplace(*this, likelihood, y, covariance.sweeps(mean), settings, may_adapt);
    if (loop->run(warm_start, context)) {
      break;
    }
  }
  Summary summary{.status = loop->has_converged() ? Status::converged : Status::not_converged,
                  .iterations = loop->iterations()};
  SweepStatus last = loop->status();
  const Index skipped = loop->skipped();
  const double damping = loop->damping();

  if (skipped > 0) {
    context.warn(
        fmt::format("{} skipped {} site updates whose cavity was improper, or that would have made "
                    "the posterior so",
                    name_, skipped));
  }
  review(last.states, context);
  if (damping > damping_) {
    context.warn(fmt::format("{} made no progress for a while, and raised its damping to {:g}",
                             name_, damping));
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
  const Vector precision = loop->sweeps().precision();
  const Vector shift = loop->sweeps().shift();
  summary.diagnostics = {{"residual", last.residual},
                         {"damping", damping},
                         {"skipped_updates", skipped},
                         {"negative_sites", (precision.array() < 0).count()}};

  // A fresh factor is free of the rounding that the sweeps gathered, and takes their memory.
  loop.reset();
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
  auto covariance = solver.covariance(
      {problem.prior(), problem.inputs, problem.wants_gradient && has_gradient(), problem.is_final},
      context);
  auto [states, precision, a, system, solution] =
      run_sweeps(problem.likelihood.as_known<ScalarLikelihood>(), problem.observations,
                 problem.prior().mean(problem.inputs), *covariance, problem.warm_start, context);
  if (!covariance->is_accurate({precision, a}, solution.summary, context)) {
    system.reset();  // The dense solver needs their memory.
    covariance.reset();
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
