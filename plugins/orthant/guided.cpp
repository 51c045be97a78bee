// Sequential Monte Carlo with a site approximation as its proposal, as derived in
// docs/exact-inference.md. The weights correct the proposal, so the estimate is unbiased whatever
// the sites are.
#include <algorithm>
#include <numeric>

#include "box.hpp"
#include "gpclab/model/covariance.hpp"
#include "gpclab/model/operations.hpp"
#include "gpclab/numerics/blocks.hpp"
#include "gpclab/numerics/sampling.hpp"
#include "sequential.hpp"

namespace gpclab::orthant {
namespace {

using Proposal = Geometry::Proposal;

// The narrow proposal scales the sites' precisions by this factor. Sites that match the posterior's
// variance give a lighter tail than the posterior has, and weaker ones give steadier weights.
constexpr double kSiteStrength = 2.0 / 3;
// One particle in this many comes from the wide proposal.
constexpr Index kParticlesPerWide = 8;

/// Draws each variable from its conditional under q, with its own site replaced by its true bounds.
/// It advances a group for each random stream, and their particles lie one group after another.
class GuidedStepper final : public Stepper {
 public:
  GuidedStepper(const Geometry& geometry, Proposal proposal, Index group_size,
                std::vector<RandomStream> streams)
      : geometry_(geometry),
        proposal_(proposal),
        group_size_(group_size),
        streams_(std::move(streams)),
        log_estimates_(Array::Constant(std::ssize(streams_), geometry.log_scale(proposal))),
        log_weights_(Array::Zero(group_size * log_estimates_.size())),
        site_energy_(Vector::Zero(log_weights_.size())) {}

  Ancestors advance(Index i, VectorSpan column) override {
    // N(x; m, s²) / t(x) is a multiple of N(x; m', s'²), whose mass in the box is the weight.
    const double s = geometry_.root(proposal_)(i, i);
    const double sd = 1 / std::sqrt(geometry_.free_precision(proposal_, i));
    const auto m = column.array();
    centre_ = (m * (1 / (s * s)) - geometry_.site_slope[i]) * sd;
    const Interval box{geometry_.lower[i] / sd, geometry_.upper[i] / sd};
    truncate(box, centre_);
    log_weights_ += log_mass_ + 0.5 * (centre_.square() - (m * (1 / s)).square());
    log_estimates_ += std::log(sd / s);

    Ancestors ancestors = resample_if_degenerate();
    if (!ancestors.empty()) {
      copy_from_ancestors(ancestors, column);
      copy_from_ancestors(ancestors, site_energy_);
      for (Array* const part : {&centre_, &mirror_, &log_top_}) {
        copy_from_ancestors(ancestors, part->matrix());
      }
      if (two_sided_) {
        copy_from_ancestors(ancestors, excluded_.matrix());
      }
    }
    draw();
    draws_ = (centre_ + draws_) * sd;
    site_energy_.array() += geometry_.site_precision[i] / 2 * draws_.square();
    column = (draws_ - m) * (1 / s);
    return ancestors;
  }

  /// A group's weights sum to its estimate of Z.
  [[nodiscard]] Array log_weights(Index group) const {
    return of_group(log_weights_, group) +
           (log_estimates_[group] - std::log(static_cast<double>(group_size_)));
  }
  [[nodiscard]] Array site_energy(Index group) const { return of_group(site_energy_, group); }

 private:
  template <class All>
  [[nodiscard]] auto of_group(All& all, Index group) const -> decltype(all.segment(0, 0)) {
    return all.segment(group * group_size_, group_size_);
  }

  /// Computes the mass of N(centre, 1) in the box. Each particle's interval is mirrored if
  /// necessary, to lie mostly below its centre, where log Φ and its inverse are accurate.
  void truncate(const Interval& box, const Array& centre) {
    two_sided_ = std::isfinite(box.lower) && std::isfinite(box.upper);
    if (two_sided_) {
      mirror_ = (2 * centre < box.lower + box.upper).select(-1, Array::Ones(centre.size()));
      log_top_ = (box.upper - centre).min(centre - box.lower);
      excluded_ = log_top_ - (box.upper - box.lower);
    } else if (std::isfinite(box.lower)) {
      mirror_.setConstant(centre.size(), -1);
      log_top_ = centre - box.lower;
    } else {
      mirror_.setOnes(centre.size());
      log_top_ = box.upper - centre;
    }
    vectorized::log_normal_cdf(entries(log_top_));
    if (two_sided_) {
      vectorized::log_normal_cdf(entries(excluded_));
      excluded_ = (excluded_ - log_top_).unaryExpr([](double x) { return std::expm1(x); });
      log_mass_ = -excluded_;
      vectorized::log(entries(log_mass_));
      log_mass_ += log_top_;
    } else {
      log_mass_ = log_top_;
    }
  }

  /// Draws by inversion in log space, from uniforms that are stratified across each group's
  /// particles.
  void draw() {
    draws_.resize(log_top_.size());
    for (Index group = 0; RandomStream & random : streams_) {
      fill_stratified(random, entries(draws_).subspan(group++ * group_size_, group_size_));
    }
    if (two_sided_) {
      draws_ *= excluded_;
      vectorized::log1p(entries(draws_));
    } else {
      vectorized::log(entries(draws_));
    }
    draws_ += log_top_;
    vectorized::normal_quantile_of_log(entries(draws_));
    draws_ *= mirror_;
  }

  /// Resamples each group whose effective number of particles has fallen below half.
  Ancestors resample_if_degenerate() {
    for (Index group = 0; group < log_estimates_.size(); ++group) {
      const double peak = of_group(log_weights_, group).maxCoeff();
      log_estimates_[group] += peak;
      of_group(log_weights_, group) -= peak;
    }
    weights_ = log_weights_;
    vectorized::exp(entries(weights_));
    Ancestors ancestors;
    for (Index group = 0; group < log_estimates_.size(); ++group) {
      const auto own = of_group(weights_, group);
      const double mean = own.mean();
      if (!(mean > 0)) {
        throw NumericalError(
            "a bound lies too far out, or two lie too close together, for double precision");
      }
      if (2 * mean * mean >= own.square().mean()) {
        continue;
      }
      if (ancestors.empty()) {
        ancestors.resize(weights_.size());
        std::iota(ancestors.begin(), ancestors.end(), 0);
      }
      const Index first = group * group_size_;
      std::ranges::transform(resample_systematically(streams_[group], own.matrix(), group_size_),
                             ancestors.begin() + first,
                             [&](Index parent) { return first + parent; });
      log_estimates_[group] += std::log(mean);
      of_group(log_weights_, group).setZero();
    }
    return ancestors;
  }

  const Geometry& geometry_;
  Proposal proposal_;
  Index group_size_;
  std::vector<RandomStream> streams_;
  Array log_estimates_;
  Array log_weights_;
  Array weights_;
  Vector site_energy_;  // Σ τ_i x_i² / 2 over the variables so far

  // These describe the current variable. Each array has an entry for each particle.
  bool two_sided_ = false;
  Array centre_;    // m' / s'
  Array mirror_;    // ±1
  Array log_top_;   // log Φ(top of the mirrored interval)
  Array excluded_;  // Φ(bottom) / Φ(top) - 1
  Array log_mass_;
  Array draws_;
};

/// Runs both proposals, and combines them by the balance heuristic (Veach and Guibas 1995). With
/// M_q particles, proposal q gets the share M_q q(z) / Σ M_q q(z) at each z. The shares sum to 1,
/// so the estimate stays unbiased. The tails go to the wide proposal, whose weights are bounded.
std::vector<Group> sample_both_proposals(const Geometry& geometry, const GroupRequest& request,
                                         const Context& context) {
  const Index wide = std::max<Index>(request.particles / kParticlesPerWide, 1);
  const Index narrow = request.particles - wide;
  const double log_odds_at_mean =
      std::log(static_cast<double>(narrow) / static_cast<double>(wide)) +
      geometry.log_scale(Proposal::wide) - geometry.log_scale(Proposal::narrow);

  std::vector<Group> groups(request.streams.size());
  for (Group& group : groups) {
    group.weights.resize(request.particles);
    group.whitened.resize(request.wants_particles ? request.particles : 0, geometry.size());
  }
  const auto run = [&](Proposal proposal, Index begin, Index count) {
    std::vector<RandomStream> streams(groups.size());
    std::ranges::transform(request.streams, streams.begin(),
                           [&](const RandomStream& own) { return own.fork(begin); });
    GuidedStepper stepper(geometry, proposal, count, std::move(streams));
    Matrix innovations = run_group(geometry.root(proposal), count * std::ssize(groups), stepper,
                                   request.wants_particles, context);
    if (request.wants_particles) {
      geometry.whiten(proposal, innovations);
    }
    for (Index g = 0; g < std::ssize(groups); ++g) {
      const Array log_odds =
          (proposal == Proposal::narrow ? 1 : -1) * (log_odds_at_mean - stepper.site_energy(g));
      groups[g].weights.segment(begin, count) =
          stepper.log_weights(g) + log_odds.unaryExpr(&log_sigmoid);
      if (request.wants_particles) {
        groups[g].whitened.middleRows(begin, count) = innovations.middleRows(g * count, count);
      }
    }
  };
  run(Proposal::narrow, 0, narrow);
  run(Proposal::wide, narrow, wide);
  for (Group& group : groups) {
    group.log_estimate = log_sum_exp(group.weights);
    group.weights.array() -= group.log_estimate;
    vectorized::exp(entries(group.weights));
  }
  return groups;
}

/// Orders the variables so that those most constrained by their sites come first.
std::vector<Index> strongest_first(const OrthantForm& form, const Posterior& guide,
                                   Vector strength) {
  if (const auto cavities = guide.leave_one_out()) {
    for (Index k = 0; k < form.size(); ++k) {
      const Vector a = form.coefficients().row(k);
      strength[k] *=
          a.dot(get_block(cavities->covariance, form.rows()[k]) * a + form.noise_variance() * a);
    }
  }
  std::vector<Index> order(form.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index k) { return strength[k]; });
  return order;
}

class Guided final : public BoxSampler {
 public:
  explicit Guided(const Options& options)
      : BoxSampler(SamplingBudget::of(options)), guide_(options.component<Inference>("guide")) {}

  [[nodiscard]] std::optional<std::string> why_unsupported(
      const Likelihood& likelihood) const override {
    if (auto reason = BoxSampler::why_unsupported(likelihood)) {
      return reason;
    }
    if (guide_->approximation(likelihood)) {
      return "its guide must be an approximation with Gaussian sites, such as ep";
    }
    const auto reason = guide_->why_unsupported(likelihood);
    return reason ? std::optional("its guide does not support this likelihood: " + *reason)
                  : std::nullopt;
  }

  [[nodiscard]] std::shared_ptr<const Inference> approximation(
      const Likelihood& /*likelihood*/) const override {
    return guide_;
  }

  [[nodiscard]] double operations(const ProblemSize& size) const override {
    return guide_->operations(for_guide(size)) + BoxSampler::operations(size);
  }

  [[nodiscard]] std::shared_ptr<const Inference> for_average_of(Index points) const override {
    const auto copy = std::make_shared<Guided>(*this);
    copy->budget_ = budget_.for_average_of(points);
    return copy;
  }

  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override {
    SamplingResult found =
        sample_box(problem, guided_geometry(problem, context), sample_both_proposals, budget_,
                   "use more samples in each group", context);
    Solution solution{.summary = std::move(found.summary), .adjoint = std::move(found.adjoint)};
    if (found.particles) {
      solution.posterior =
          std::make_shared<ParticlePosterior>(problem.prior(), std::move(*found.particles));
    }
    return solution;
  }

 private:
  /// The weights correct any error of the guide, so a large dense one works in single precision.
  [[nodiscard]] std::shared_ptr<const Posterior> guide_posterior(const Problem& problem,
                                                                 const Context& context) const {
    constexpr Index kFewestRows = 600;
    if (problem.size() >= kFewestRows && guide_->uses_solver(problem.likelihood) &&
        !Covariance::likely_rank(problem.prior(), problem.inputs)) {
      Problem rough = problem.for_guide();
      rough.solver = Solver::single_precision().get();
      try {
        if (Solution found = guide_->infer(rough, context);
            found.summary.status == Status::converged) {
          return std::move(found.posterior);
        }
      } catch (const NumericalError&) {  // NOLINT(bugprone-empty-catch): double precision follows.
      }
    }
    return guide_->infer(problem.for_guide(), context).posterior;
  }

  [[nodiscard]] Geometry guided_geometry(const Problem& problem, Context context) const {
    // A poor guide shows in the standard error.
    context = context.quiet();
    auto guide = guide_posterior(problem, context);
    if (!guide->sites()) {
      throw NumericalError("the guide's posterior has no Gaussian sites");
    }
    const OrthantForm form(problem);
    Sites sites = form.sites_on_variables(*guide->sites());
    const std::vector<Index> order = strongest_first(form, *guide, sites.precision);
    guide.reset();
    sites.precision *= kSiteStrength;
    return {form, order, sites};
  }

  std::shared_ptr<const Inference> guide_;
};

}  // namespace

void add_guided(Registry& registry) {
  registry.add<Guided>(
      {.name = "orthant",
       .description = "The exact evidence and predictions, with standard errors, by Monte Carlo "
                      "with EP as its proposal. It is the best method for exact answers with "
                      "probit and multinomial probit.",
       .citation = "The orthant form is from Atiya, Fayed and Abdel-Gawad (2013)",
       .options = SamplingBudget::options(
           Option::component<Inference>(
               "guide", "The approximation whose Gaussian sites define the proposal.")
               .by_default("ep"))});
}

}  // namespace gpclab::orthant
