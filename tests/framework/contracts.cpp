// The contract checks, through their public header, on components with planted faults.
#include "gpclab/check/contracts.hpp"

#include <numbers>

#include "gpclab/model/solver.hpp"
#include "gpclab/model/tuner.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

/// Approximates K by its diagonal.
class DiagonalSolver final : public Solver {
 public:
  explicit DiagonalSolver(const Options& options) : fault_(options["fault"].text()) {}

  [[nodiscard]] std::unique_ptr<const CovarianceOperator> covariance(
      const CovarianceRequest& request, const Context& /*context*/) const override {
    return std::make_unique<Diagonal>(request, fault_);
  }

 private:
  struct Diagonal final : CovarianceOperator {
    Diagonal(const CovarianceRequest& request, std::string fault)
        : k(request.prior.variance(request.train)),
          whole(dense()->covariance(request, {})),
          fault(std::move(fault)) {}

    [[nodiscard]] Vector operator*(const VectorView& x) const override { return k * x.array(); }
    [[nodiscard]] std::unique_ptr<SiteSystem> with_sites(Vector precision) const override {
      if (fault != "improper" && (1 + k * precision.array() <= 0).any()) {
        throw NumericalError("the posterior is improper");
      }
      return std::make_unique<System>(*this, fault == "clips" ? precision.cwiseMax(0) : precision);
    }

    Array k;
    std::unique_ptr<const CovarianceOperator> whole;
    std::string fault;
  };

  struct System final : SiteSystem {
    System(const Diagonal& prior, const Vector& precision)
        : prior(prior), t(precision), scale(1 + prior.k * t) {}

    [[nodiscard]] double log_determinant() const override { return scale.log().sum(); }
    [[nodiscard]] Vector weights(const Vector& b) const override { return b.array() / scale; }
    [[nodiscard]] Vector variances() override { return prior.k / scale; }
    [[nodiscard]] PriorAdjoint adjoint(const Vector& a, const Vector& b) override {
      return {.variance = a.array() * b.array() - t / scale / (prior.fault == "adjoint" ? 1 : 2)};
    }
    [[nodiscard]] std::shared_ptr<const Posterior> posterior(Vector weights) && override {
      return std::move(*prior.whole->with_sites(t.max(0))).posterior(std::move(weights));
    }

    const Diagonal& prior;
    Array t;
    Array scale;
  };

  std::string fault_;
};

/// Takes the better of the start and the typical point.
class TwoPointTuner final : public Tuner {
 public:
  explicit TwoPointTuner(const Options& options) : fault_(options["fault"].text()) {}

  [[nodiscard]] Tuning tune(const TuningProblem& problem, const Context& context) const override {
    const HyperparameterSpace& space = problem.space;
    const auto objective = [&](const Vector& point) {
      return problem.objective(point, nullptr, context).value().value;
    };
    Vector best = std::ranges::max(space.start(), space.typical(), {}, objective);
    best = fault_ == "downhill" ? Vector{{space.lower()[0], space.upper()[1]}} : best;
    WeightedPoint point{space.values(best), fault_ == "weight" ? 0.0 : 1.0};
    point.values[0][0] += fault_ == "fixed" ? 1 : 0;
    point.values[1][0] += fault_ == "bounds" ? 1 : 0;
    point.weight += fault_ == "remembers" ? ++calls_ : 0;
    return {{point}};
  }

 private:
  std::string fault_;
  mutable int calls_ = 0;
};

/// Adds standard normal noise to the latent value.
class UnitNoise final : public ScalarLikelihood {
 public:
  explicit UnitNoise(const Options& options) : fault_(options["fault"].text()) {}

  [[nodiscard]] double log_density(const Observation& y, double f) const override {
    return -std::pow(y.value() - f, 2) / 2 - kLogSqrtTwoPi;
  }
  [[nodiscard]] Tilted tilted(const Observation& y, const Gaussian& base) const override {
    const double gap = y.value() - base.mean;
    const double total = base.variance + 1;
    return {-(gap * gap / total + std::log(total)) / 2 - kLogSqrtTwoPi, gap / total, -1 / total};
  }
  [[nodiscard]] std::optional<double> target_cdf(const Observation& y, double f) const override {
    const double scale = fault_ == "scale" ? 1 : std::numbers::sqrt2;
    return (std::erf((y.value() - f) / scale) + (fault_ == "limits" ? 0 : 1)) / 2;
  }
  [[nodiscard]] std::optional<std::string> why_unsupported(const Dataset& train) const override {
    return train.targets.classes.empty() ? std::nullopt : std::optional("it needs real targets");
  }
  [[nodiscard]] Prediction predict_gaussian(const GaussianLatents& f) const override {
    return {.mean = f.mean, .variance = f.covariance.array() + 1};
  }

 private:
  std::string fault_;
};

/// Returns a line for each check that a component with this fault fails.
template <class Faulty>
std::string failed_checks(const std::string& fault) {
  Registry own = registry();
  own.add<Faulty>({"faulty", "", "", {Option::text("fault", "The fault to plant.")}});
  const std::vector<CheckOutcome> outcomes = ContractChecker(own).check(
      Faulty::kKind, Config::parse("{type: faulty, fault: " + fault + "}"));
  REQUIRE(outcomes.at(0).name != "all checks");
  std::string lines;
  for (const CheckOutcome& outcome : outcomes) {
    if (outcome.result == CheckOutcome::Result::failed) {
      lines += fmt::format("{}: {}\n", outcome.name, outcome.detail);
    }
  }
  return lines;
}

}  // namespace

TEST_CASE("The checks pass an approximate solver and find its faults") {
  CHECK(failed_checks<DiagonalSolver>("sound").empty());
  CHECK_THAT(failed_checks<DiagonalSolver>("clips"),
             contains("negative precisions: `log_determinant`") && !contains("zero precisions"));
  CHECK_THAT(failed_checks<DiagonalSolver>("improper"), contains("must throw NumericalError"));
  CHECK_THAT(failed_checks<DiagonalSolver>("adjoint"),
             contains("adjoint: for the kernel's variance"));
}

TEST_CASE("The checks pass a simple tuner and find its faults") {
  CHECK(failed_checks<TwoPointTuner>("sound").empty());
  CHECK_THAT(failed_checks<TwoPointTuner>("bounds"),
             contains("within the bounds: kernel.variance"));
  CHECK_THAT(failed_checks<TwoPointTuner>("fixed"), contains("mean.value is fixed at 0.2"));
  CHECK_THAT(failed_checks<TwoPointTuner>("weight"), contains("a weight is 0"));
  CHECK_THAT(failed_checks<TwoPointTuner>("downhill"), contains("no worse than the start"));
  CHECK_THAT(failed_checks<TwoPointTuner>("remembers"), contains("the same points again"));
}

TEST_CASE("The checks hold a distribution function to its density") {
  CHECK(failed_checks<UnitNoise>("sound").empty());
  CHECK_THAT(failed_checks<UnitNoise>("scale"), contains("`target_cdf` rises by"));
  CHECK_THAT(failed_checks<UnitNoise>("limits"), contains("runs from -0.5 to 0.5"));
}

TEST_CASE("An observer hears of each check before and after it") {
  std::string heard;
  ContractChecker checker(
      registry(), {[&](const CheckOutcome& outcome) { heard += outcome.detail.substr(0, 10); },
                   [&](const CheckOutcome& outcome) { heard += ", " + outcome.name + "; "; }});
  const auto outcomes = checker.check("split", Config::plain("k_fold"));
  CHECK(heard == "it crashed, repeatable, disjoint rows; it crashed, whole groups; ");
  REQUIRE(outcomes.size() == 2);
  CHECK(outcomes[0].result == CheckOutcome::Result::passed);
  CHECK_THROWS_AS(checker.check("split", Config::plain("k_fould")), InputError);
}

}  // namespace gpclab::tests
