#include "model/solvers/low_rank.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/memory.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/covariance.hpp"
#include "gpclab/model/sites.hpp"
#include "gpclab/model/sparse.hpp"
#include "model/solvers/dense.hpp"
#include "model/solvers/sequential_sweeps.hpp"

namespace gpclab {
namespace {

/// The pivots are inducing inputs that leave nothing of the training rows unexplained.
class RootPosterior final : public SparsePosterior {
 public:
  RootPosterior(SparsePosterior sparse, Inputs train, Sites sites)
      : SparsePosterior(std::move(sparse)), train_(std::move(train)), sites_(std::move(sites)) {}

  [[nodiscard]] NamedArrays save() const override {
    return with_type({{"site_precision", sites_.precision},
                      {"weights", sites_.weights},
                      {"low_rank", Matrix::Ones(1, 1)}},
                     "low_rank_sites");
  }
  [[nodiscard]] std::optional<Sites> sites() const override { return sites_; }
  [[nodiscard]] std::optional<LatentMarginals> leave_one_out() const override {
    return without_own_sites(marginals(train_), sites_);
  }

 private:
  Inputs train_;
  Sites sites_;
};

/// With f = m + Φᵀ w, the standard normal weights w get the precision A = I + Φ T Φᵀ.
class RootSystem final : public SiteSystem {
 public:
  RootSystem(const Matrix& root, InducingSet pivots, const Inputs& train, Vector precision)
      : root_(root),
        pivots_(std::move(pivots)),
        train_(train),
        precision_(std::move(precision)),
        factor_(weight_precision(root, precision_)) {}

  [[nodiscard]] double log_determinant() const override { return factor_.log_determinant(); }

  [[nodiscard]] Vector weights(const Vector& b) const override {
    return b - precision_.cwiseProduct(
                   product(root_, Use::transposed, factor_.solve(projected(b)), Use::plain));
  }

  [[nodiscard]] Vector variances() override { return feature_covariance(inverse(), root_); }

  /// For Φ it is twice Φ times that for K, and Φ R = A⁻¹ Φ T.
  [[nodiscard]] PriorAdjoint adjoint(const Vector& a, const Vector& b) override {
    Matrix of_root = factor_.solve(root_ * (-precision_).asDiagonal());
    multiply(1, projected(a), Use::plain, b, Use::transposed, 1, of_root);
    multiply(1, projected(b), Use::plain, a, Use::transposed, 1, of_root);
    return pivots_.adjoint(train_, root_, std::move(of_root));
  }

  [[nodiscard]] std::shared_ptr<const Posterior> posterior(Vector weights) && override {
    return std::make_shared<RootPosterior>(
        SparsePosterior(std::move(pivots_), {projected(weights), inverse()}, Matrix::Ones(1, 1)),
        train_, Sites{precision_, weights});
  }

 private:
  [[nodiscard]] Matrix projected(const Vector& x) const {
    return product(root_, Use::plain, x, Use::plain);
  }

  const Symmetric& inverse() { return inverse_ ? *inverse_ : inverse_.emplace(factor_.inverse()); }

  const Matrix& root_;
  InducingSet pivots_;
  const Inputs& train_;
  Vector precision_;
  Cholesky factor_;
  std::optional<Symmetric> inverse_;
};

/// The highest rank at which a root is worth having, and this many matrices of its size fit in
/// memory.
Index largest_rank(Index rows, double matrices) {
  const auto n = static_cast<double>(rows);
  return static_cast<Index>(n * std::min(0.25, matrices_that_fit(n) / matrices));
}

// Samples double in size until one has redundant rows. The last has an eighth of all, so a failed
// search costs about a hundredth of a factorisation. It ends sooner at a sample whose own rank is
// above `most`.
std::optional<Index> sample_rank(const Prior& prior, const Inputs& train, Index most) {
  constexpr Index kFewestRows = 64;
  Index stride = 8;
  while (train.size() / stride >= 4 * kFewestRows) {
    stride *= 2;
  }
  for (; stride >= 8 && train.size() / stride >= kFewestRows; stride /= 2) {
    std::vector<Index> rows(train.size() / stride);
    std::ranges::generate(rows, [&, row = Index{0}]() mutable { return stride * row++; });
    Symmetric sample = prior.gram(train.select(rows));
    const double negligible = kNumericalRank * sample.lower.diagonal().maxCoeff();
    const Index rank = factorize_pivoted(std::move(sample), negligible).root.cols();
    if (4 * rank < 3 * std::ssize(rows)) {
      return rank;
    }
    if (rank > most) {
      break;
    }
  }
  return std::nullopt;
}

class LowRankSolver final : public Solver {
 public:
  [[nodiscard]] std::unique_ptr<const CovarianceOperator> covariance(
      const CovarianceRequest& request, const Context& context) const override {
    const Index most = largest_rank(request.train.size(), 3);  // A fit holds up to three.
    if (sample_rank(request.prior, request.train, most)) {
      Vector left_out;
      if (auto factor = request.prior.root(request.train, most, left_out)) {
        return std::make_unique<LowRankCovariance>(request, std::move(*factor),
                                                   std::move(left_out));
      }
    }
    return dense()->covariance(request, context);
  }

  [[nodiscard]] std::shared_ptr<const Posterior> restore(const Problem& problem,
                                                         const NamedArrays& saved,
                                                         const Context& context) const override {
    return saved_type(saved) == "low_rank_sites" ? restore_sites(*this, problem, saved, context)
                                                 : dense()->restore(problem, saved, context);
  }

  /// Tuning can raise the rank, so K counts as whole if every thread has room for that.
  [[nodiscard]] double bytes(const ProblemSize& size) const override {
    const bool roomy = matrices_that_fit(size.rows) >= 3 * static_cast<double>(thread_count());
    const auto rank = !roomy && size.likely_rank ? size.likely_rank() : std::nullopt;
    // All the rows have a higher rank than a sample of them.
    return sizeof(double) * size.rows *
           (rank ? std::min(3 * static_cast<double>(*rank + 8), size.rows) : size.rows);
  }
};

}  // namespace

const std::shared_ptr<const Solver>& Solver::low_rank() {
  static const std::shared_ptr<const Solver> solver = std::make_shared<LowRankSolver>();
  return solver;
}

// An estimate of memory allows for three times this rank, in two matrices at least. A higher rank
// than memory allows for that would be refused, so it is not sought.
std::optional<Index> Covariance::likely_rank(const Prior& prior, const Inputs& train) {
  return sample_rank(prior, train, largest_rank(train.size(), 6));
}

LowRankCovariance::LowRankCovariance(const CovarianceRequest& request, PivotedCholesky factor,
                                     Vector left_out)
    : prior_(request.prior),
      train_(request.train),
      root_(factor.root.transpose()),
      pivots_(std::move(factor.pivots)),
      left_out_(std::move(left_out)) {}

Vector LowRankCovariance::operator*(const VectorView& x) const {
  return product(root_, Use::transposed, product(root_, Use::plain, x, Use::plain), Use::plain);
}

std::unique_ptr<SiteSystem> LowRankCovariance::with_sites(Vector precision) const {
  const Index rank = root_.rows();
  InducingSet pivots(
      prior_, train_.select(pivots_),
      Matrix::NullaryExpr(rank, rank, [&](Index i, Index j) { return root_(j, pivots_[i]); }));
  return std::make_unique<RootSystem>(root_, std::move(pivots), train_, std::move(precision));
}

std::unique_ptr<SiteSweeps> LowRankCovariance::sweeps(const Vector& mean) const {
  return std::make_unique<RootSweeps>(mean, root_);
}

Index LowRankCovariance::factorization_cost() const { return products_per_factor(root_.rows()); }

// By Cauchy and Schwarz, aᵀ E a ≥ (E a)_i² / E_ii for every row i, with equality if E has rank one.
double LowRankCovariance::left_out_along(const Vector& a) const {
  constexpr Index kProbes = 16;
  std::vector<Index> rows(kProbes);
  std::ranges::generate(rows,
                        [&, k = Index{0}]() mutable { return k++ * train_.size() / kProbes; });
  const Vector exact =
      product(prior_.cross(train_, train_.select(rows)), Use::transposed, a, Use::plain);
  const Vector held = *this * a;
  double most = 0;
  for (Index k = 0; const Index i : rows) {
    const double rounding = 1e-15 * root_.col(i).squaredNorm() + std::numeric_limits<double>::min();
    most = std::max(most, std::pow(exact[k++] - held[i], 2) / (std::abs(left_out_[i]) + rounding));
  }
  return most;
}

bool LowRankCovariance::is_accurate(const Sites& sites, Summary& summary,
                                    const Context& context) const {
  summary.diagnostics["rank"] = static_cast<double>(root_.rows());
  // The evidence moves by ½ (aᵀ E a - tr R E) for the remainder E. The two terms cancel to well
  // under a tenth of what its diagonal gives them, unless E lines up with the weights a.
  const Vector rates = sites.precision.cwiseAbs() + sites.weights.cwiseAbs2();
  const double error =
      std::max(rates.dot(left_out_.cwiseAbs()) / 10, left_out_along(sites.weights)) / 2;
  if (error <= 1e-6) {
    return true;
  }
  if (matrices_that_fit(static_cast<double>(train_.size())) >= 3) {
    return false;
  }
  context.warn(
      fmt::format("the kernel matrix fits in memory only when cut at its numerical rank, {}, which "
                  "may move the log evidence by {:.1g}",
                  root_.rows(), error));
  return true;
}

}  // namespace gpclab
