// The dense solver in single precision, for the steps of a search.
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/sites.hpp"
#include "model/solvers/dense.hpp"
#include "model/solvers/dense_sweeps.hpp"

namespace gpclab {
namespace {

using Single = Tiled<float>;

constexpr Index kSingleTile = 128;

/// Calls job(row, column, their inputs) for the tiles of a lower triangle. The columns of tiles run
/// in parallel.
void for_each_lower_tile(const Inputs& train, const auto& job) {
  parallel_blocks(train.size(), kSingleTile, [&](Index column, Index width) {
    const Inputs columns = train.slice(column, width);
    for (Index row = column; row < train.size(); row += kSingleTile) {
      job(row, column, train.slice(row, std::min(kSingleTile, train.size() - row)), columns);
    }
  });
}

/// A search reads only the sites of a posterior. Anything else is computed when it is asked for.
class UnfactorizedPosterior final : public Posterior {
 public:
  UnfactorizedPosterior(Prior prior, Inputs train, Sites sites)
      : prior_(std::move(prior)), train_(std::move(train)), sites_(std::move(sites)) {}

  [[nodiscard]] LatentMarginals marginals(const Inputs& inputs) const override {
    return factorized().marginals(inputs);
  }
  [[nodiscard]] std::optional<Sites> sites() const override { return sites_; }

 private:
  [[nodiscard]] SitePosterior factorized() const {
    return {prior_, train_, SiteFactor(prior_.gram(train_), sites_.precision), sites_.weights};
  }

  Prior prior_;
  Inputs train_;
  Sites sites_;
};

struct SingleGram {
  Prior prior;
  Inputs train;
  MatrixOf<float> lower = Single::allocate(train.size(), train.size());

  [[nodiscard]] Vector operator*(const VectorView& x) const {
    return Single::times_vector(lower, x);
  }
  [[nodiscard]] Array diagonal() const { return lower.diagonal().cast<double>(); }
};

/// With D = T^½, it holds the factor of B = I + D K D, until the inverse of B takes its place.
class SingleSystem final : public SiteSystem {
 public:
  SingleSystem(const SingleGram& gram, Vector precision)
      : gram_(gram),
        precision_(std::move(precision)),
        root_(precision_.array().sqrt()),
        lower_(Single::allocate(root_.size(), root_.size())) {
    const VectorOf<float> root = root_.cast<float>();
    for_each_lower_column(lower_, [&](Index j, auto column) {
      column =
          root[j] * root.tail(column.size()).cwiseProduct(gram.lower.col(j).tail(column.size()));
      column[0] += 1;
    });
    if (!Single::factorize(lower_)) {
      throw NumericalError("the sites cannot be factorised in single precision");
    }
    log_determinant_ = 2 * lower_.diagonal().cast<double>().array().log().sum();
  }

  [[nodiscard]] double log_determinant() const override { return log_determinant_; }

  /// As in SiteFactor::weights, each site takes the form that does not cancel for it.
  [[nodiscard]] Vector weights(const Vector& b) const override {
    const Array prior = gram_.diagonal();
    const auto strong = precision_.array() * prior > 1e-3;
    const Vector weak = strong.select(0, b);
    const Vector divided = strong.select(b.cwiseQuotient(precision_), 0);
    const Vector x = root_.cwiseProduct(weak.isZero(0) ? divided : Vector(divided - gram_ * weak));
    if (is_inverted_) {
      return weak + root_.cwiseProduct(Single::times_vector(lower_, x));
    }
    VectorOf<float> y = x.cast<float>();
    Single::solve_triangular(Side::left, lower_, Use::plain, y);
    Single::solve_triangular(Side::left, lower_, Use::transposed, y);
    return weak + root_.cwiseProduct(y.cast<double>());
  }

  /// Σ_ii = (1 - B⁻¹_ii) / τ_i. Where that would cancel, the prior's variance stands in.
  [[nodiscard]] Vector variances() override {
    invert();
    const Array t = precision_;
    const Array prior = gram_.diagonal();
    return (t * prior > 1e-4).select((1 - lower_.diagonal().cast<double>().array()) / t, prior);
  }

  /// Each tile of the adjoint goes straight to the kernel, so the whole is never held.
  [[nodiscard]] PriorAdjoint adjoint(const Vector& a, const Vector& b) override {
    invert();
    std::vector sums(block_count(a.size(), kSingleTile), gram_.prior.gradient(gram_.train, {}));
    for_each_lower_tile(
        gram_.train, [&](Index row, Index column, const Inputs& x, const Inputs& z) {
          PriorAdjoint part;
          Matrix& tile =
              part.crosses.emplace_back(PriorAdjoint::Cross{x, z, Matrix::Zero(x.size(), z.size())})
                  .adjoint;
          // An entry below the diagonal stands for its mirror image too.
          for (Index j = column; j < column + z.size(); ++j) {
            const Index top = std::max(row, j);
            const Index count = row + x.size() - top;
            auto entries = tile.col(j - column).tail(count);
            std::copy_n(&lower_(top, j), count, entries.data());
            entries = b[j] * a.segment(top, count) + a[j] * b.segment(top, count) -
                      root_[j] * root_.segment(top, count).cwiseProduct(entries);
          }
          tile.diagonal() /= row == column ? 2 : 1;
          gram_.prior.backpropagate(gram_.train, part, sums[column / kSingleTile]);
        });
    PriorAdjoint result{.gradient = zeros_like(sums[0])};
    for (std::vector<Vector>& sum : sums) {
      gram_.prior.backpropagate(gram_.train, {.gradient = std::move(sum)}, result.gradient);
    }
    return result;
  }

  [[nodiscard]] std::shared_ptr<const Posterior> posterior(Vector weights) && override {
    return std::make_shared<UnfactorizedPosterior>(gram_.prior, gram_.train,
                                                   Sites{precision_, weights});
  }

 private:
  void invert() {
    if (!std::exchange(is_inverted_, true)) {
      Single::invert_triangular(lower_);
      Single::square_triangular(lower_);
    }
  }

  const SingleGram& gram_;
  Vector precision_;
  Vector root_;
  MatrixOf<float> lower_;
  double log_determinant_;
  bool is_inverted_ = false;
};

class SingleCovariance final : public CovarianceOperator {
 public:
  /// K is computed in tiles that are rounded while they are in the cache.
  explicit SingleCovariance(const CovarianceRequest& request)
      : gram_{request.prior, request.train}, wants_adjoint_(request.wants_adjoint) {
    for_each_lower_tile(
        gram_.train, [&](Index row, Index column, const Inputs& x, const Inputs& z) {
          const Matrix tile = gram_.prior.cross(x, z);
          for (Index j = 0; j < tile.cols(); ++j) {
            std::copy_n(tile.col(j).data(), tile.rows(), &gram_.lower(row, column + j));
          }
        });
  }

  [[nodiscard]] Vector operator*(const VectorView& x) const override { return gram_ * x; }
  [[nodiscard]] std::unique_ptr<SiteSystem> with_sites(Vector precision) const override {
    return std::make_unique<SingleSystem>(gram_, std::move(precision));
  }
  [[nodiscard]] std::unique_ptr<SiteSweeps> sweeps(const Vector& mean) const override {
    return std::make_unique<DenseSweeps>(mean, &gram_.lower);
  }
  [[nodiscard]] Index factorization_cost() const override {
    return products_per_factor(gram_.train.size());
  }

  /// Without a gradient the work is a scan or a guide, which forgives more.
  [[nodiscard]] double resolution() const override { return wants_adjoint_ ? 1e-3 : 1e-2; }

  /// An error E in K moves the log evidence by ½ (aᵀ E a - tr R E).
  [[nodiscard]] bool is_accurate(const Sites& sites, Summary& summary,
                                 const Context& /*context*/) const override {
    const Vector rates = sites.precision + sites.weights.cwiseAbs2();
    const double error =
        std::numeric_limits<float>::epsilon() * (rates.array() * gram_.diagonal()).sum();
    if (!(error < 0.5)) {
      return false;
    }
    summary.diagnostics["rounding"] = error;
    return true;
  }

 private:
  SingleGram gram_;
  bool wants_adjoint_;
};

class SingleSolver final : public Solver {
 public:
  [[nodiscard]] std::unique_ptr<const CovarianceOperator> covariance(
      const CovarianceRequest& request, const Context& /*context*/) const override {
    require_room_for_dense(request);
    return std::make_unique<SingleCovariance>(request);
  }
};

}  // namespace

const std::shared_ptr<const Solver>& Solver::single_precision() {
  static const std::shared_ptr<const Solver> solver = std::make_shared<SingleSolver>();
  return solver;
}

}  // namespace gpclab
