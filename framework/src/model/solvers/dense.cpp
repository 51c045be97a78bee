#include "model/solvers/dense.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/memory.hpp"
#include "gpclab/model/sites.hpp"
#include "model/solvers/dense_sweeps.hpp"

namespace gpclab {
namespace {

class DenseSystem final : public SiteSystem {
 public:
  DenseSystem(const Symmetric& gram, const std::optional<Prior>& prior, const Inputs& train,
              Vector precision)
      : gram_(gram), prior_(prior), train_(train), factor_(gram, std::move(precision)) {}

  [[nodiscard]] double log_determinant() const override { return factor_.log_determinant(); }
  [[nodiscard]] Vector weights(const Vector& b) const override { return factor_.weights(gram_, b); }

  /// R = T - T Σ T. Where T is too small to divide by, the prior's variance stands in.
  [[nodiscard]] Vector variances() override {
    r_ = factor_.dense();
    const Array t = factor_.precision();
    const Array prior = gram_.lower.diagonal();
    return (t.abs() * prior > 1e-12).select((1 - r_->lower.diagonal().array() / t) / t, prior);
  }

  [[nodiscard]] PriorAdjoint adjoint(const Vector& a, const Vector& b) override {
    PriorAdjoint result;
    result.grams.push_back(
        site_adjoint(train_, r_ ? *std::exchange(r_, std::nullopt) : factor_.dense(), a, b));
    return result;
  }

  [[nodiscard]] std::shared_ptr<const Posterior> posterior(Vector weights) && override {
    return std::make_shared<SitePosterior>(prior_.value(), train_, std::move(factor_),
                                           std::move(weights));
  }

 private:
  const Symmetric& gram_;
  const std::optional<Prior>& prior_;
  const Inputs& train_;
  SiteFactor factor_;
  std::optional<Symmetric> r_;
};

class DenseSolver final : public Solver {
 public:
  [[nodiscard]] std::unique_ptr<const CovarianceOperator> covariance(
      const CovarianceRequest& request, const Context& /*context*/) const override {
    require_room_for_dense(request);
    return std::make_unique<DenseCovariance>(request.prior.gram(request.train), request.prior,
                                             request.train);
  }

  [[nodiscard]] std::shared_ptr<const Posterior> restore(const Problem& problem,
                                                         const NamedArrays& saved,
                                                         const Context& context) const override {
    return saved_type(saved) == "dense_sites" ? restore_sites(*this, problem, saved, context)
                                              : nullptr;
  }
};

}  // namespace

void require_room_for_dense(const CovarianceRequest& request) {
  const auto n = static_cast<double>(request.train.size());
  if (const double matrices = request.wants_adjoint ? 3 : 2; matrices_that_fit(n) < matrices) {
    throw NumericalError(
        fmt::format("the kernel matrix is not of low rank, so the fit would need over {} of "
                    "memory, and there is {}; use a sparse model",
                    bytes_text(matrices * sizeof(double) * n * n), bytes_text(memory_limit())));
  }
}

std::shared_ptr<const Posterior> restore_sites(const Solver& solver, const Problem& problem,
                                               const NamedArrays& saved, const Context& context) {
  const Matrix& weights = saved_array(saved, "weights", problem.size(), problem.latents());
  if (weights.cols() != 1) {
    throw InputError("the saved sites are for one latent function, but the model has several");
  }
  const auto covariance = solver.covariance({problem.prior(), problem.inputs}, context);
  const auto system =
      covariance->with_sites(saved_array(saved, "site_precision", problem.size(), 1));
  return std::move(*system).posterior(weights);
}

const std::shared_ptr<const Solver>& Solver::dense() {
  static const std::shared_ptr<const Solver> solver = std::make_shared<DenseSolver>();
  return solver;
}

std::unique_ptr<SiteSystem> DenseCovariance::with_sites(Vector precision) const {
  return std::make_unique<DenseSystem>(gram_, prior_, train_, std::move(precision));
}

std::unique_ptr<SiteSweeps> DenseCovariance::sweeps(const Vector& mean) const {
  return std::make_unique<DenseSweeps>(mean, &gram_.lower);
}

}  // namespace gpclab
