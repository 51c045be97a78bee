#include "latent_integral.hpp"

namespace gpclab::orthant {
namespace {

struct Rung {
  double strength;
  /// One particle in this many is drawn here. The first rung has the rest.
  Index one_in;
};

// Where the likelihood is flat on one side, the posterior keeps the prior's tail. The weaker
// proposals cover it.
constexpr std::array kLadder{Rung{1, 1}, Rung{1.0 / 3, 8}, Rung{0, 16}};

}  // namespace

LatentIntegral::LatentIntegral(const LatentVariables& variables, const Context& context)
    : variables_(variables) {
  // A sequential step sets one true factor against the later rows' sites. If the factor is
  // log-concave, it holds the draw near the posterior. If it has a floor or a heavy tail, a weak
  // site's slope can carry the draw far away. Plain draws from q are then the safe ones.
  const bool log_concave = variables.problem.likelihood.log_concave();
  for (const Rung& rung : kLadder) {
    proposals_.emplace_back(variables, rung.strength, log_concave || proposals_.empty(), context);
  }
  if (!log_concave) {
    proposals_.front().keep_steps_if_better(context);
  }
}

// By the balance heuristic (Veach and Guibas 1995), proposal q with M_q particles gets the share
// M_q q / Σ M_q q at each point. The shares sum to 1, so the estimate stays unbiased.
Group LatentIntegral::sample_group(Index particles, bool wants_particles,
                                   const Context& context) const {
  std::array<Index, kLadder.size()> counts{particles};
  for (std::size_t k = 1; k < counts.size(); ++k) {
    counts[0] -= counts[k] = std::max<Index>(particles / kLadder[k].one_in, 1);
  }
  Group group{.weights = Vector(particles),
              .whitened = Matrix(wants_particles ? particles : 0, dimension())};
  for (Index k = 0, begin = 0; k < std::ssize(counts); begin += counts[k++]) {
    Context own = context;
    own.random = context.random.fork(k);
    const ProposalRun run = proposals_[k].run(counts[k], wants_particles, proposals_[0], own);
    Matrix log_shares(counts[k], counts.size());
    for (Index q = 0; q < log_shares.cols(); ++q) {
      log_shares.col(q) = std::log(static_cast<double>(counts[q])) - proposals_[q].log_scale() -
                          proposals_[q].strength() * run.site_energy;
    }
    group.weights.segment(begin, counts[k]) =
        run.log_weights.matrix() + (log_shares.col(k) - row_log_sum_exp(log_shares));
    if (wants_particles) {
      group.whitened.middleRows(begin, counts[k]) = run.whitened;
    }
  }
  if (group.weights.maxCoeff() != kCollapsed) {
    group.log_estimate = log_sum_exp(group.weights);
    group.weights.array() -= group.log_estimate;
  }
  vectorized::exp(entries(group.weights));
  // A particle without weight may lie where the likelihood overflows.
  for (Index k = 0; k < group.whitened.rows(); ++k) {
    if (group.weights[k] < 1e-30) {
      group.weights[k] = 0;
      group.whitened.row(k) = variables_.whitened_mean;
    }
  }
  return group;
}

}  // namespace gpclab::orthant
