#include "target.hpp"

namespace gpclab::mcmc {
namespace {

/// The same entries with another number of rows.
Eigen::Map<const Matrix> with_rows(const Matrix& matrix, Index rows, Index columns) {
  return {matrix.data(), rows, columns};
}

}  // namespace

// With K = Φ Φᵀ and f = m + Φ w, the sites a d - τ d² / 2 give w the mean Φᵀ a and the precision
// I + Φᵀ T Φ = V Vᵀ. So w = Φᵀ a + V⁻ᵀ x, and A = Φ V⁻ᵀ.
Target::Target(const Problem& problem, const std::optional<Sites>& sites)
    : problem_(problem),
      latents_(problem.likelihood.latent_count(problem.observations.targets)),
      slope_(sites ? sites->weights : Vector::Zero(problem.size())),
      precision_(sites ? Vector(sites->precision.cwiseMax(0)) : Vector::Zero(problem.size())) {
  if (problem.priors.size() != 1) {
    throw InputError("Markov chains need one kernel for all the latent functions");
  }
  Symmetric gram = problem.prior().gram(problem.inputs);
  const double negligible = kNumericalRank * gram.lower.diagonal().maxCoeff();
  PivotedCholesky factor = factorize_pivoted(std::move(gram), negligible);
  map_ = std::move(factor.root);
  const Index rank = map_.cols();
  if (rank == 0) {
    throw NumericalError("the kernel matrix is zero, so there is nothing to sample");
  }
  basis_ = {.basis = problem.inputs.select(factor.pivots),
            .lower = map_(factor.pivots, Eigen::seqN(0, rank)),
            .latents = latents_};

  whitened_mean_ = map_.transpose() * slope_.matrix();
  mean_ = problem.prior().mean(problem.inputs) + map_ * whitened_mean_;
  whitened_root_ = Matrix::Identity(rank, rank);
  rank_update(1, precision_.sqrt().matrix().asDiagonal() * map_, Use::transposed, whitened_root_);
  if (!factorize(whitened_root_)) {
    throw NumericalError("the guide's sites are not finite");
  }
  solve_triangular(Side::right, whitened_root_, Use::transposed, map_);
  log_scale_ = -whitened_mean_.squaredNorm() / 2 - whitened_root_.diagonal().array().log().sum();
}

Matrix Target::deviations(const Matrix& x) const {
  Matrix d = product(map_, Use::plain, with_rows(x, map_.cols(), latents_ * x.cols()), Use::plain);
  d.resize(map_.rows() * latents_, x.cols());  // the same size, so the entries stay
  return d;
}

Matrix Target::latent(const VectorView& d) const {
  return Eigen::Map<const Matrix>(d.data(), mean_.size(), latents_).colwise() + mean_;
}

// There are sites only if there is one latent function, so they meet the first n entries of d.
double Target::excess(const VectorView& d) const {
  const auto first = d.head(mean_.size()).array();
  return problem_.likelihood.log_densities(problem_.observations, latent(d)).sum() -
         (first * (slope_ - 0.5 * precision_ * first)).sum();
}

Matrix Target::forces(const Matrix& d) const {
  const Index n = mean_.size();
  Matrix slopes(n, latents_ * d.cols());
  for (Index chain = 0; chain < d.cols(); ++chain) {
    auto own = slopes.middleCols(chain * latents_, latents_);
    own = problem_.likelihood.slopes(problem_.observations, latent(d.col(chain)));
    own.col(0).array() -= slope_ - precision_ * d.col(chain).head(n).array();
  }
  Matrix result = product(map_, Use::transposed, slopes, Use::plain);
  result.resize(dimension(), d.cols());
  return result;
}

Particles Target::particles(Matrix x, Index groups) const {
  const Index draws = x.cols();
  x.resize(map_.cols(), latents_ * draws);
  solve_triangular(Side::left, whitened_root_, Use::transposed, x);
  x.colwise() += whitened_mean_;
  Particles all = basis_;
  all.whitened = with_rows(x, dimension(), draws).transpose();
  all.weights = Vector::Constant(draws, 1 / static_cast<double>(draws));
  all.groups = groups;
  return all;
}

}  // namespace gpclab::mcmc
