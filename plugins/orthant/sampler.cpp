#include "sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "basis.hpp"
#include "gpclab/base/parallel.hpp"

namespace gpclab::orthant {
namespace {

constexpr double kLost = -std::numeric_limits<double>::infinity();

struct Group {
  double log_estimate = kLost;
  Vector weights{};
  /// Empty unless it is needed.
  Matrix whitened{};
};

/// E[w] and E[w wᵀ] over all particles, each group weighted by its estimate.
class WhitenedMoments {
 public:
  explicit WhitenedMoments(Index n) : first_(Vector::Zero(n)), second_(Matrix::Zero(n, n)) {}

  void add(const Group& group) {
    if (group.log_estimate == kLost) {
      return;
    }
    if (group.log_estimate > log_unit_) {
      const double factor =
          std::exp(std::exchange(log_unit_, group.log_estimate) - group.log_estimate);
      total_ *= factor;
      first_ *= factor;
      second_ *= factor;
    }
    const Vector weights = std::exp(group.log_estimate - log_unit_) * group.weights;
    total_ += weights.sum();
    first_ += group.whitened.transpose() * weights;
    rank_update(1, weights.cwiseSqrt().asDiagonal() * group.whitened, Use::transposed, second_);
  }

  /// The gradient of log Z is the posterior mean of that of log N(z; m, R), which is
  /// C⁻ᵀ w for m and ½ C⁻ᵀ (w wᵀ - I) C⁻¹ for R.
  [[nodiscard]] PriorAdjoint adjoint(const Geometry& geometry) const {
    Vector mean = first_ / total_;
    solve_triangular(Side::left, geometry.prior_root, Use::transposed, mean);
    Matrix gram = second_.selfadjointView<Eigen::Lower>();
    gram /= 2 * total_;
    gram.diagonal().array() -= 0.5;
    solve_triangular(Side::left, geometry.prior_root, Use::transposed, gram);
    solve_triangular(Side::right, geometry.prior_root, Use::plain, gram);
    return geometry.form.adjoint(mean, {std::move(gram)});
  }

 private:
  double log_unit_ = kLost;
  double total_ = 0;
  Vector first_;
  Matrix second_;
};

/// Each group has its own random stream, and groups are pooled in order, so neither the threads nor
/// the rounds in which they ran leave a trace.
class Pool {
 public:
  Pool(const Problem& problem, const Geometry& geometry, const StepperFactory& make_stepper,
       Index group_size, Index kept_groups)
      : geometry_(geometry),
        make_stepper_(make_stepper),
        group_size_(group_size),
        kept_groups_(kept_groups) {
    if (problem.wants_gradient) {
      moments_.emplace(geometry.size());
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(log_estimates_); }
  [[nodiscard]] VectorView log_estimates() const {
    return Eigen::Map<const Vector>(log_estimates_.data(), size());
  }
  [[nodiscard]] const std::optional<WhitenedMoments>& moments() const { return moments_; }

  [[nodiscard]] Index group_size() const { return group_size_; }

  void grow(Index total, const Context& context) {
    while (size() < total) {
      // Groups that wait to be added to the moments hold their particles, so few may wait.
      const Index waiting = (moments_ ? 2 : 64) * thread_count();
      std::vector<Group> wave(std::min(total - size(), waiting));
      parallel_for(std::ssize(wave), [&](Index k) { wave[k] = run(size() + k, context); });
      for (Group& group : wave) {
        log_estimates_.push_back(group.log_estimate);
        if (moments_) {
          moments_->add(group);
        }
        if (size() <= kept_groups_) {
          kept_.push_back(std::move(group));
        }
      }
      context.progress(
          fmt::format("sampling: {} of {} particles", size() * group_size_, total * group_size_));
    }
  }

  /// The basis and its factor are left to the caller.
  [[nodiscard]] Particles take_particles() {
    // The errors of predictions cost the square of the groups' number, so many are taken in runs.
    const Index run = block_count(std::ssize(kept_), 128);
    const Index groups = std::ssize(kept_) / run * run;
    const double log_total = log_sum_exp(log_estimates().head(groups));
    if (log_total == kLost) {
      throw NumericalError("every group that was kept for predictions lost all of its particles");
    }
    Particles all{.whitened = Matrix(groups * group_size_, geometry_.size()),
                  .weights = Vector(groups * group_size_),
                  .groups = groups / run};
    for (Index g = 0; g < groups; ++g) {
      const Group group = std::move(kept_[g]);
      all.whitened.middleRows(g * group_size_, group_size_) = group.whitened;
      all.weights.segment(g * group_size_, group_size_) =
          std::exp(group.log_estimate - log_total) * group.weights;
    }
    return all;
  }

 private:
  [[nodiscard]] Group run(Index index, const Context& context) const {
    const bool needs_particles = moments_ || index < kept_groups_;
    const auto stepper =
        make_stepper_(geometry_, group_size_, context.random.fork("groups").fork(index));
    Matrix innovations = run_group(geometry_.root, group_size_, *stepper, needs_particles, context);
    Group group{geometry_.log_scale + stepper->log_estimate(), stepper->weights()};
    if (needs_particles) {
      geometry_.whiten(innovations);
      group.whitened = std::move(innovations);
    }
    return group;
  }

  const Geometry& geometry_;
  const StepperFactory& make_stepper_;
  Index group_size_;
  Index kept_groups_;
  std::vector<double> log_estimates_;
  std::vector<Group> kept_;
  std::optional<WhitenedMoments> moments_;
};

/// The error falls like 1 / √groups. A round aims a little beyond the target, and stays short
/// enough for a poor first estimate of the error to be corrected.
void reach_target(Pool& pool, double target, Index most_groups, const Context& context) {
  while (pool.size() < most_groups) {
    const double excess = pool_estimates(pool.log_estimates()).std_error.value() / target;
    if (!(excess > 1)) {
      return;
    }
    const double wanted =
        static_cast<double>(pool.size()) * std::clamp(1.1 * excess * excess, 1.25, 8.0);
    pool.grow(std::min(static_cast<Index>(std::ceil(wanted)), most_groups), context);
  }
}

/// When P is nearly 1, all of 1 - P comes from the rare particles that near a bound, and the groups
/// cannot show an error that none of them has met. This many particles would meet enough.
double particles_to_resolve(const Evidence& evidence) {
  constexpr double kEncounters = 100;
  return *evidence.std_error < 1e-13 || evidence.value < -0.1
             ? 0
             : kEncounters / std::max(-evidence.value, 1e-13);
}

void resolve_near_certainty(Pool& pool, Index most_groups, const Context& context) {
  constexpr double kWorthTrying = 1e6;
  const double wanted = particles_to_resolve(pool_estimates(pool.log_estimates()));
  if (wanted > static_cast<double>(pool.size() * pool.group_size())) {
    const auto particles = static_cast<Index>(std::min(2 * wanted, kWorthTrying));
    pool.grow(std::min(block_count(particles, pool.group_size()), most_groups), context);
  }
}

Summary assess(const Pool& pool, const Effort& effort, const std::string& remedy,
               const Context& context) {
  if (pool.log_estimates().maxCoeff() == kLost) {
    throw NumericalError(fmt::format(
        "the particles collapsed: in each of {} groups, all {} were rejected at once; {}",
        pool.size(), pool.group_size(), remedy));
  }
  Evidence evidence = pool_estimates(pool.log_estimates());
  const Index samples = pool.size() * pool.group_size();
  Summary summary{.diagnostics = {{"samples", samples},
                                  {"groups", pool.size()},
                                  {"log_spread", log_spread(pool.log_estimates())}}};
  const auto doubt = [&](const std::string& message) {
    summary.status = Status::not_converged;
    context.warn(message);
  };
  if (too_uneven(pool.log_estimates())) {
    const Index lost = (pool.log_estimates().array() == kLost).count();
    const std::string symptom =
        lost > 0 ? fmt::format("{} of {} groups lost them all", lost, pool.size())
                 : fmt::format("the groups' log evidences spread by {:.2g}",
                               log_spread(pool.log_estimates()));
    doubt(
        fmt::format("the particles collapsed ({}), so the evidence is probably too low and its "
                    "error too small; {}",
                    symptom, remedy));
  }
  if (effort.target_error && *evidence.std_error > *effort.target_error) {
    doubt(fmt::format(
        "the standard error is {:.2g} after max_samples, above the target_error of {:g}",
        *evidence.std_error, *effort.target_error));
  }
  if (particles_to_resolve(evidence) > static_cast<double>(samples)) {
    doubt(
        fmt::format("the probability is too close to 1 for {} particles to resolve, so its error "
                    "may be up to {:.1g}, whatever the standard error says",
                    samples, 10 / static_cast<double>(samples)));
  }
  evidence.value = std::min(evidence.value, 0.0);  // only such an estimate can exceed 1
  summary.log_evidence = evidence;
  return summary;
}

}  // namespace

Sampled sample(const Problem& problem, Geometry geometry, const StepperFactory& make_stepper,
               const Effort& effort, const std::string& remedy, const Context& context) {
  const Index groups = std::max(effort.groups, block_count(effort.samples, effort.largest_group));
  const Index group_size = block_count(effort.samples, groups);
  const Index kept = problem.wants_predictions
                         ? std::max(effort.groups, block_count(effort.kept_samples, group_size))
                         : 0;
  Pool pool(problem, geometry, make_stepper, group_size, kept);
  pool.grow(groups, context);
  if (effort.target_error) {
    reach_target(pool, *effort.target_error, effort.max_samples / group_size, context);
    resolve_near_certainty(pool, effort.max_samples / group_size, context);
  }

  Sampled result{assess(pool, effort, remedy, context), {}, {}};
  if (pool.moments()) {
    result.adjoint.emplace().priors.push_back(pool.moments()->adjoint(geometry));
  }
  if (problem.wants_predictions) {
    Particles draws = pool.take_particles();
    result.particles = with_basis(std::move(draws), problem, std::move(geometry));
  }
  return result;
}

std::optional<std::string> Sampler::objection(const Likelihood& likelihood) const {
  if (!OrthantForm::exists(likelihood)) {
    return "it needs a likelihood that is a fixed threshold on Gaussian noise, as probit and "
           "multinomial probit are";
  }
  return std::nullopt;
}

// A few factors, the kept particles twice over, and a group for each thread.
double Sampler::memory(const Extent& extent) const {
  const double variables = extent.rows * std::max(extent.latents - 1, 1.0);
  const Index kept =
      effort_.target_error ? effort_.kept_samples : std::min(effort_.samples, effort_.kept_samples);
  const Index group = std::min(effort_.largest_group, block_count(effort_.samples, effort_.groups));
  return sizeof(double) * variables *
         (5 * variables + static_cast<double>(2 * kept + thread_count() * group));
}

}  // namespace gpclab::orthant
