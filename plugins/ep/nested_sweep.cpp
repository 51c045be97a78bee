#include "nested_sweep.hpp"

#include <limits>

#include "gpclab/base/parallel.hpp"
#include "gpclab/model/newton.hpp"
#include "gpclab/numerics/blocks.hpp"

namespace gpclab::ep {
namespace {

// Below this residual, the sites' precisions change little enough for their factor to be reused.
constexpr double kNearFixedPoint = 0.3;

Site site_at(const Matrix& sites, Index row, Index c) {
  return {precisions(sites)(row, c), shifts(sites)(row, c)};
}

void set_site(Matrix& sites, Index row, Index c, const Site& site) {
  precisions(sites)(row, c) = site.precision;
  shifts(sites)(row, c) = site.shift;
}

}  // namespace

/// The Gaussian marginal of one row's margins. The entries of the row's own class are unused.
class Sweeper::RowMargins {
 public:
  /// With s = Σ π, the margins given f have the means (πᵀ f + Σ ν) / s - f_c, and share noise of
  /// variance 1 / s.
  RowMargins(const Vector& latent_mean, Matrix latent_covariance, const Vector& pi,
             double total_shift)
      : mean_((pi.dot(latent_mean) + total_shift) / pi.sum() - latent_mean.array()),
        covariance_(std::move(latent_covariance)) {
    const Vector with_centre = covariance_ * pi / pi.sum();
    covariance_.colwise() -= with_centre;
    covariance_.rowwise() -= with_centre.transpose();
    covariance_.array() += (pi.dot(with_centre) + 1) / pi.sum();
  }

  [[nodiscard]] Gaussian operator[](Index c) const { return {mean_[c], covariance_(c, c)}; }

  void replace(Index c, const Site& old, const Site& next) {
    const double change = next.precision - old.precision;
    const double gain = 1 / (1 + change * covariance_(c, c));
    column_ = covariance_.col(c);
    mean_ += gain * (next.slope_at(mean_[c]) - old.slope_at(mean_[c])) * column_;
    covariance_.noalias() -= (gain * change * column_) * column_.transpose();
  }

 private:
  Vector mean_;
  Matrix covariance_;
  Vector column_;
};

Sweeper::Sweeper(const Problem& problem, const SiteInference& rule)
    : y_(problem.observations), rule_(rule), prior_mean_(problem.size(), problem.latents()) {
  for (const Prior& prior : problem.priors) {
    grams_.push_back(prior.gram(problem.inputs));
  }
  for (Index c = 0; c < prior_mean_.cols(); ++c) {
    prior_mean_.col(c) = problem.prior(c).mean(problem.inputs);
  }
}

void Sweeper::for_each_margin(Index row, const auto& job) const {
  for (Index c = 0; c < prior_mean_.cols(); ++c) {
    if (c != y_.targets.label(row)) {
      job(c);
    }
  }
}

// No precision is negative, so only rounding can leave a site without an update.
Site Sweeper::next_site(const SiteState& state) const {
  const auto next = state.marginal.variance > 0 ? rule_.update(state) : std::nullopt;
  if (!next) {
    throw NumericalError(
        "rounding has left EP with a negative variance; lower the kernel's variance or standardize "
        "the features");
  }
  return {std::max(next->precision, kLeastPrecision), next->shift};
}

Matrix Sweeper::first_sites() const {
  Matrix sites = Matrix::Zero(prior_mean_.rows(), 2 * prior_mean_.cols());
  for (Index i = 0; i < y_.size(); ++i) {
    const Index own = y_.targets.label(i);
    const auto variance = [&](Index c) { return grams_[grams_.size() == 1 ? 0 : c](i, i); };
    precisions(sites)(i, own) = 1;
    for_each_margin(i, [&](Index c) {
      const Gaussian prior{prior_mean_(i, own) - prior_mean_(i, c),
                           variance(own) + variance(c) + 1};
      const Site alone = next_site({probit_, y_[i], prior, {}});
      set_site(sites, i, c, {alone.precision / 2, alone.shift / 2});
    });
  }
  return sites;
}

Sweep Sweeper::operator()(const Matrix& sites) const {
  Sweep sweep{.factor = CoupledFactor::softmax(grams_, precisions(sites)),
              .variances = 0 * prior_mean_,
              .proposed = sites};
  // The sites are noisy observations of the differences f_c - f_y, with the values -ν / τ.
  sweep.weights = *sweep.factor * (-shifts(sites).cwiseQuotient(precisions(sites)) - prior_mean_);
  const Matrix deviation = multiply_grams(grams_, sweep.weights);
  const Matrix covariance = sweep.factor->covariance(grams_);

  Vector residuals = Vector::Zero(y_.size());
  Vector terms(y_.size());
  parallel_blocks(y_.size(), 64, [&](Index begin, Index count) {
    for (Index i = begin; i < begin + count; ++i) {
      // Integrating e out adds these to the prior's quadratic form and to the log determinant.
      const Vector pi = precisions(sites).row(i);
      terms[i] = -(std::pow(sweep.weights(i, y_.targets.label(i)), 2) + std::log(pi.sum())) / 2;
      update_row(i,
                 {prior_mean_.row(i) + deviation.row(i), get_block(covariance, i), pi,
                  shifts(sites).row(i).sum()},
                 sweep, residuals[i], terms[i]);
    }
  });
  sweep.residual = residuals.maxCoeff();
  sweep.log_evidence =
      terms.sum() - (inner(sweep.weights, deviation) + sweep.factor->log_determinant()) / 2;
  if (sweep.residual < kNearFixedPoint) {
    solve_means(sites, sweep);
  }
  return sweep;
}

// Scores the row's sites as they are. Then it updates them in turn, twice, while the other rows
// keep theirs.
void Sweeper::update_row(Index row, RowMargins margins, Sweep& sweep, double& residual,
                         double& term) const {
  const auto state_of = [&](Index c) {
    return SiteState{probit_, y_[row], margins[c], site_at(sweep.proposed, row, c)};
  };
  for_each_margin(row, [&](Index c) {
    const SiteState state = state_of(c);
    residual = std::max(residual, state.movement(next_site(state)));
    term += rule_.evidence_term(state).value;
    sweep.variances(row, c) = state.marginal.variance;
  });
  for (int pass = 0; pass < 2; ++pass) {
    for_each_margin(row, [&](Index c) {
      const SiteState state = state_of(c);
      const Site next = next_site(state);
      margins.replace(c, state.site, next);
      set_site(sweep.proposed, row, c, next);
    });
  }
}

// With the cavities' variances held, EP's equations for the means need no new factorisation:
// changing only the shifts is a Newton step with the present factor, in O(C n²). If the steps lead
// to the solution, the sites that it asks for are proposed.
void Sweeper::solve_means(const Matrix& sites, Sweep& sweep) const {
  constexpr int kMostSteps = 10;
  constexpr double kReduction = 0.05;
  Matrix proposed = sites;
  Matrix weights = sweep.weights;
  double last_size = std::numeric_limits<double>::infinity();
  for (int step = 0;; ++step) {
    const Matrix latent = prior_mean_ + multiply_grams(grams_, weights);
    Matrix change = 0 * weights;  // of each site's observation -ν / τ
    double size = 0;
    for (Index i = 0; i < y_.size(); ++i) {
      const Index own = y_.targets.label(i);
      for_each_margin(i, [&](Index c) {
        // A margin's site has the slope -weight_c at its mean, and e has the mean weight_y.
        const Gaussian margin{latent(i, own) - latent(i, c) + weights(i, own),
                              sweep.variances(i, c)};
        const double tau = precisions(sites)(i, c);
        const Site next =
            next_site({probit_, y_[i], margin, {tau, tau * margin.mean - weights(i, c)}});
        const double shift = (next.slope_at(margin.mean) + weights(i, c)) /
                             (1 + (next.precision - tau) * margin.variance);
        change(i, c) = -shift / tau;
        size = std::max(size, std::abs(shift) * std::sqrt(margin.variance));
        set_site(proposed, i, c, next);
      });
    }
    if (size <= kReduction * sweep.residual || (step == kMostSteps && size < sweep.residual)) {
      sweep.proposed = std::move(proposed);
      sweep.solved_weights = std::move(weights);
      return;
    }
    if (size > std::exchange(last_size, size) || step == kMostSteps) {
      return;
    }
    weights += *sweep.factor * change;
  }
}

}  // namespace gpclab::ep
