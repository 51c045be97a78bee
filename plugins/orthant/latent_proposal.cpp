#include "latent_proposal.hpp"

#include <algorithm>

#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/sampling.hpp"
#include "sequential.hpp"

namespace gpclab::orthant {

namespace {

/// Calls job(first row, block) on blocks of rows that cover a lower trapezoid, with few of its
/// zeros.
void for_each_band(auto& lower, const auto& job) {
  const Index height = std::max<Index>(lower.cols() / 6, 64);
  for (Index begin = 0, count = 0; begin < lower.rows(); begin += count) {
    count = begin + height < lower.cols() ? height : lower.rows() - begin;
    job(begin, lower.block(begin, 0, count, std::min(begin + count, lower.cols())));
  }
}

}  // namespace

Targets repeated_target(const Problem& problem, Index row, Index count) {
  const Targets& all = problem.observations.targets;
  const auto repeated = [&](const Vector& column) {
    return column.size() > 0 ? Vector(Vector::Constant(count, column[row])) : Vector();
  };
  return {.values = all.values.row(row).replicate(count, 1),
          .classes = all.classes,
          .stated_kind = all.stated_kind,
          .weights = repeated(all.weights),
          .offsets = repeated(all.offsets),
          .trials = repeated(all.trials)};
}

/// Given the earlier variables, x_i is N(c, s²) under q. Without its own site's precision that is a
/// multiple of N(c', s'²), where 1 / s'² = 1 / s² - τ and c' = c + s'² τ c. A particle draws from
/// this times p(x) exp(-a x), for the true factor p, as the table has it. With r for the density of
/// that draw, its weight is multiplied by N(x; c, s²) p(x) / (t(x) r(x)).
class LatentProposal::LatentStepper final : public Stepper {
 public:
  LatentStepper(const LatentProposal& proposal, const LatentProposal& first, Index count,
                RandomStream random)
      : log_weights(
            Array::Constant(count, proposal.log_scale_ - std::log(static_cast<double>(count)))),
        site_energy(Vector::Zero(count)),
        proposal_(proposal),
        first_(first),
        variables_(proposal.variables_),
        random_(random),
        z_(count),
        in_row_(count, variables_.per_row()) {}

  Ancestors advance(Index i, VectorSpan column) override {
    fill_stratified(random_, entries(z_));
    vectorized::log(entries(z_));
    vectorized::normal_quantile_of_log(entries(z_));
    const double s = proposal_.root()(i, i);
    const auto c = column.array();
    prepare_offsets(i);
    if (i + 1 < variables_.rank() && proposal_.steps_[i + 1].table) {
      proposal_.steps_[i + 1].table->prefetch();
    }
    if (const auto& [free_sd, table] = proposal_.steps_[i]; table && proposal_.is_sequential_) {
      // This is (c' - c) / s'.
      const Array pull = free_sd * precision(i) * c;
      table->transform(offsets_ + c + free_sd * pull, z_, innovations_, slopes_);
      innovations_ = free_sd / s * (pull + innovations_);
      slopes_ *= free_sd / s;
      vectorized::log(entries(slopes_));
      log_weights += slopes_ + (z_.square() - innovations_.square()) / 2;
    } else {
      innovations_ = z_;
    }
    weigh(i, c + s * innovations_);
    column = innovations_;

    const bool may_resample = proposal_.is_sequential_ && (i + 1) % variables_.per_row() == 0;
    Ancestors ancestors = may_resample ? resample_if_degenerate() : Ancestors();
    copy_from_ancestors(ancestors, column);
    copy_from_ancestors(ancestors, site_energy);
    return ancestors;
  }

  /// Beyond the rank of the kernel matrix, the earlier variables leave nothing to draw.
  void observe(Index i, const Array& x) {
    prepare_offsets(i);
    weigh(i, x);
  }

  Array log_weights;
  Vector site_energy;

 private:
  [[nodiscard]] double precision(Index i) const {
    return proposal_.strength_ * variables_.site_precision[i];
  }

  /// The argument of variable i's factor is x plus its offset.
  void prepare_offsets(Index i) {
    const Index k = i % variables_.per_row();
    offsets_.setConstant(z_.size(), variables_.mean[i]);
    if (k == 0) {
      log_row_.setZero(z_.size());
      return;
    }
    offsets_ -= log_row_;
    for (Index j = 0; j < k; ++j) {
      offsets_ += variables_.to_margins(i / variables_.per_row())(k, j) * in_row_.col(j).array();
    }
  }

  void weigh(Index i, const Array& x) {
    const Problem& problem = variables_.problem;
    const Index row = variables_.row_of(i);
    Array energy = variables_.site_precision[i] / 2 * x.square();
    if (variables_.are_margins()) {
      Array log_factor = offsets_ + x;
      vectorized::log_sigmoid(entries(log_factor));
      log_row_ += log_factor;
      in_row_.col(i % variables_.per_row()) = variables_.mean[i] + x;
      log_weights += problem.observations.targets.weight(row) * log_factor;
    } else {
      const Targets targets = repeated_target(problem, row, x.size());
      const Array log_factor = problem.likelihood.log_densities(
          {targets, problem.observations.parameters}, (offsets_ + x).matrix());
      log_weights += log_factor;
      if (first_.follows_tail(i)) {
        const double at_mean = variables_.log_factor(i, variables_.mean[i]);
        energy = energy.min((at_mean + variables_.site_slope[i] * x - log_factor).max(0));
      }
    }
    log_weights += (precision(i) / 2 * x - variables_.site_slope[i]) * x;
    site_energy.array() += energy;
  }

  /// Resamples when the effective number of particles falls below half.
  Ancestors resample_if_degenerate() {
    const double peak = log_weights.maxCoeff();
    Array weights = log_weights - peak;
    vectorized::exp(entries(weights));
    const double mean = weights.mean();
    // If every weight is zero, the mean is NaN.
    if (!(2 * mean * mean < weights.square().mean())) {
      return {};
    }
    log_weights.setConstant(peak + std::log(mean));
    return resample_systematically(random_, weights.matrix(), weights.size());
  }

  const LatentProposal& proposal_;
  const LatentProposal& first_;
  const LatentVariables& variables_;
  RandomStream random_;

  // These describe the current variable, with an entry for each particle.
  Array z_;
  Array offsets_;
  Array innovations_;
  Array slopes_;
  // These are the earlier variables of its row, and the logarithm of their factors.
  Matrix in_row_;
  Array log_row_;
};

LatentProposal::LatentProposal(const LatentVariables& variables, double strength,
                               bool is_sequential, const Context& context)
    : variables_(variables),
      strength_(strength),
      is_sequential_(is_sequential),
      log_scale_(-variables.whitened_mean.squaredNorm() / 2),
      steps_(variables.rank()) {
  if (strength > 0) {
    Symmetric precision{Matrix::Identity(variables.rank(), variables.rank())};
    for_each_band(variables.root, [&](Index begin, const auto& band) {
      Symmetric part{Matrix::Zero(band.cols(), band.cols())};
      part.add_outer_products(band.transpose(),
                              strength * variables.site_precision.segment(begin, band.rows()));
      precision.lower.topLeftCorner(band.cols(), band.cols()) += part.lower;
    });
    // Factorising from the last variable to the first gives Vᵀ V.
    Symmetric middle{precision.dense().reverse()};
    precision = {};
    if (!factorize(middle.lower)) {
      throw NumericalError("its sites give no proper Gaussian");
    }
    shrinkage_ = middle.lower.triangularView<Eigen::Lower>().toDenseMatrix().reverse().transpose();
    root_ = variables.root;
    for_each_band(root_, [&](Index /*begin*/, MatrixSpan band) {
      solve_triangular(Side::right, shrinkage_.topLeftCorner(band.cols(), band.cols()), Use::plain,
                       band);
    });
    log_scale_ -= shrinkage_.diagonal().array().log().sum();
  }
  const Array variance = root().topRows(variables.rank()).rowwise().squaredNorm();
  parallel_blocks(is_sequential ? variables.rank() : 0, 16, [&](Index begin, Index count) {
    context.checkpoint();
    for (Index i = begin; i < begin + count; ++i) {
      steps_[i] = step_of(i, std::max(variance[i] - std::pow(root()(i, i), 2), 0.0));
    }
  });
}

LatentProposal::Step LatentProposal::step_of(Index i, double centre_variance) const {
  // Where s² times the likelihood's curvature is smaller, a table gains less than it costs.
  constexpr double kLeastBend = 1e-3;
  constexpr double kReach = 4.5;
  const double s = root()(i, i);
  const double prior_sd = variables_.root(i, i);
  const double tau = strength_ * variables_.site_precision[i];
  const double sd =
      prior_sd / std::sqrt(std::max(std::pow(prior_sd / s, 2) - tau * prior_sd * prior_sd, 1.0));

  const double centre = variables_.usual_argument(i);
  // A later margin's offset varies too, by less than the earlier ones do.
  const Index earlier = i % variables_.per_row();
  const double reach = kReach * std::sqrt(centre_variance * std::pow(sd / s, 4) + sd * sd / 100 +
                                          variables_.variance.segment(i - earlier, earlier).sum());
  const double feature = variables_.feature(i);
  const auto residual = [&](double f) {
    return variables_.log_factor(i, f) - variables_.site_slope[i] * (f - centre);
  };
  const Polyline line(residual, {centre, variables_.variance[i]},
                      {centre - reach - kReach * sd, centre + reach + kReach * sd}, feature);
  if (sd * sd * std::max(line.curvature(), std::abs(tau)) < kLeastBend ||
      !(reach > 1e-9 * std::abs(centre))) {
    return {};
  }
  return {sd, QuantileTable(line, sd, {centre - reach, centre + reach}, feature)};
}

bool LatentProposal::follows_tail(Index i) const {
  constexpr double kLeastShare = 0.25;
  return is_sequential_ && i < variables_.rank() && steps_[i].table &&
         !variables_.problem.likelihood.log_concave() &&
         strength_ * variables_.site_precision[i] * std::pow(root()(i, i), 2) > kLeastShare;
}

// Of two unbiased estimates, the one with the higher mean logarithm misses less of the posterior.
// If the pilot cannot tell their means apart, the steadier one is better.
void LatentProposal::keep_steps_if_better(const Context& context) {
  constexpr int kRuns = 16;
  constexpr Index kParticles = 64;
  const auto pilot = [&](bool is_sequential) {
    is_sequential_ = is_sequential;
    Array logs(kRuns);
    for (int k = 0; k < kRuns; ++k) {
      Context own = context;
      own.random = context.random.fork("steps").fork(k);
      logs[k] = log_sum_exp(run(kParticles, false, *this, own).log_weights.matrix());
    }
    return Gaussian{logs.mean(), (logs - logs.mean()).square().sum() / (kRuns * (kRuns - 1))};
  };
  const Gaussian plain = pilot(false);
  const Gaussian steps = pilot(true);
  const bool are_apart =
      !(std::pow(steps.mean - plain.mean, 2) < 9 * (steps.variance + plain.variance));
  is_sequential_ = are_apart ? steps.mean > plain.mean : steps.variance < plain.variance;
}

ProposalRun LatentProposal::run(Index particles, bool wants_particles, const LatentProposal& first,
                                const Context& context) const {
  constexpr Index kVariablesAtOnce = 128;
  const Index size = variables_.size();
  const Index rank = variables_.rank();
  LatentStepper group(*this, first, particles, context.random);
  Matrix innovations =
      run_group(root().topRows(rank), particles, group, wants_particles || rank < size, context);
  for (Index begin = rank; begin < size; begin += kVariablesAtOnce) {
    context.checkpoint();
    const Matrix x = product(innovations, Use::plain,
                             root().middleRows(begin, std::min(kVariablesAtOnce, size - begin)),
                             Use::transposed);
    for (Index j = 0; j < x.cols(); ++j) {
      group.observe(begin + j, x.col(j));
    }
  }
  if (group.log_weights.hasNaN()) {
    throw NumericalError("the log likelihood is NaN at some latent values that were drawn");
  }
  ProposalRun found{std::move(group.log_weights), group.site_energy, Matrix()};
  if (wants_particles) {
    if (strength_ > 0) {
      solve_triangular(Side::right, shrinkage_, Use::transposed, innovations);
    }
    found.whitened = innovations.rowwise() + variables_.whitened_mean.transpose();
  }
  return found;
}

}  // namespace gpclab::orthant
