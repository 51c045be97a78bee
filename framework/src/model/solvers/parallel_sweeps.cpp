// Updates of all the sites at once. They need nothing of a solver but its systems.
#include <algorithm>

#include "gpclab/model/solver.hpp"

namespace gpclab {
namespace {

class ParallelSweeps final : public SiteSweeps {
 public:
  ParallelSweeps(const Vector& mean, const CovarianceOperator& covariance)
      : SiteSweeps(mean.size()), prior_mean_(mean), covariance_(covariance) {}

  void sweep(const Rule& rule, const Context& context) override {
    if (marginals_.empty()) {
      set_sites(precision_, shift_);
    }
    Vector precision(precision_.size());
    Vector shift(precision_.size());
    Matrix movement(precision_.size(), 2);
    for (Index i = 0; i < precision.size(); ++i) {
      const auto [mean, variance] = marginals_[i];
      const Site next = rule(i, marginals_[i]);
      precision[i] = next.precision - precision_[i];
      shift[i] = next.shift - shift_[i];
      movement(i, 0) = (shift[i] - precision[i] * mean) * std::sqrt(std::max(variance, 0.0));
      movement(i, 1) = precision[i] * variance / 2;
    }
    adapt_step(std::move(movement));
    // Together the updates may make q improper, and then the step is halved.
    for (;; step_ /= 2) {
      context.checkpoint();
      try {
        set_sites(precision_ + step_ * precision, shift_ + step_ * shift);
        return;
      } catch (const NumericalError&) {
        if (step_ < kShortestStep) {
          throw;
        }
      }
    }
  }

  void start_from(const Vector& precision, const Vector& shift,
                  const Context& /*context*/) override {
    set_sites(precision, shift);
  }

  [[nodiscard]] bool is_simultaneous() const override { return true; }

  [[nodiscard]] std::vector<Gaussian> marginals() const override {
    if (marginals_.empty()) {
      marginals_ = marginals_under(precision_, shift_);
    }
    return marginals_;
  }

 private:
  static constexpr double kShortestUsualStep = 0.5;
  static constexpr double kShortestStep = 1e-3;

  /// Each update counts on the others to stay, so whole steps may overshoot. The secant through the
  /// last two movements says by how much (Irons and Tuck 1969).
  void adapt_step(Matrix movement) {
    if (last_movement_.size() > 0) {
      const Matrix fall = last_movement_ - movement;
      const double best = step_ * last_movement_.cwiseProduct(fall).sum() / fall.squaredNorm();
      step_ = best > 0 ? std::clamp(best, kShortestUsualStep, 1.0) : 1;
    }
    last_movement_ = std::move(movement);
  }

  [[nodiscard]] std::vector<Gaussian> marginals_under(const Vector& precision,
                                                      const Vector& shift) const {
    const auto system = covariance_.with_sites(precision);
    const Vector weights = system->weights(shift - precision.cwiseProduct(prior_mean_));
    const Vector mean = prior_mean_ + covariance_ * weights;
    const Vector variance = system->variances();
    std::vector<Gaussian> all(mean.size());
    for (Index i = 0; i < mean.size(); ++i) {
      all[i] = {mean[i], variance[i]};
    }
    return all;
  }

  void set_sites(Vector precision, Vector shift) {
    marginals_ = marginals_under(precision, shift);
    precision_ = std::move(precision);
    shift_ = std::move(shift);
  }

  const Vector& prior_mean_;
  const CovarianceOperator& covariance_;
  // Those of the prior wait until they are needed, since a warm start does without them.
  mutable std::vector<Gaussian> marginals_;
  double step_ = 1;
  // This is how each update of the last sweep would move its marginal's mean and spread.
  Matrix last_movement_;
};

}  // namespace

void SiteSweeps::sweep_in_batches(const BatchRule& rule, const Context& context) {
  const std::vector<Site> next = rule(0, marginals());
  sweep([&](Index i, const Gaussian& marginal) { return if_proper(i, next[i], marginal); },
        context);
}

void SiteSweeps::start_from(const Vector& precision, const Vector& shift, const Context& context) {
  sweep(
      [&](Index i, const Gaussian& /*marginal*/) {
        return Site{precision[i], shift[i]};
      },
      context);
}

std::unique_ptr<SiteSweeps> CovarianceOperator::sweeps(const Vector& mean) const {
  return std::make_unique<ParallelSweeps>(mean, *this);
}

}  // namespace gpclab
