// The solver for many rows of few features. docs/large-data.md explains its approximations.
#include "errors.hpp"
#include "gpclab/model/operations.hpp"
#include "gpclab/model/solver.hpp"
#include "gpclab/registry/plugin.hpp"
#include "posterior.hpp"

namespace gpclab::vecchia {
namespace {

using SharedPrior = std::shared_ptr<const Approximation>;

class VecchiaSystem final : public SiteSystem {
 public:
  VecchiaSystem(SharedPrior prior, const Vector& precision)
      : prior_(std::move(prior)), system_(*prior_, prior_->local, prior_->ordered(precision)) {}

  [[nodiscard]] double log_determinant() const override { return system_.log_determinant(); }

  [[nodiscard]] Vector weights(const Vector& b) const override {
    return prior_->by_row(system_.solve(prior_->ordered(b)).weights);
  }

  [[nodiscard]] Vector variances() override { return prior_->by_row(system_.variances(inverse())); }

  [[nodiscard]] PriorAdjoint adjoint(const Vector& a, const Vector& b) override {
    Conditionals of_determinant = inverse().adjoint();
    inverse_.reset();
    return {.gradient = system_.gradient(std::move(of_determinant), prior_->ordered(a),
                                         prior_->ordered(b))};
  }

  [[nodiscard]] std::shared_ptr<const Posterior> posterior(Vector weights) && override {
    const Vector means = prior_->by_row(prior_->local * prior_->ordered(weights));
    return std::make_shared<VecchiaPosterior>(prior_, std::move(system_), std::move(weights),
                                              means);
  }

 private:
  const SelectedInverse& inverse() {
    return inverse_ ? *inverse_ : inverse_.emplace(system_.factor());
  }

  SharedPrior prior_;
  FactoredSystem system_;
  std::optional<SelectedInverse> inverse_;
};

class VecchiaCovariance final : public CovarianceOperator {
 public:
  VecchiaCovariance(SharedPrior prior, bool reports_errors)
      : prior_(std::move(prior)), reports_errors_(reports_errors) {}

  [[nodiscard]] Vector operator*(const VectorView& x) const override {
    return prior_->by_row(*prior_ * prior_->ordered(x));
  }

  [[nodiscard]] std::unique_ptr<SiteSystem> with_sites(Vector precision) const override {
    return std::make_unique<VecchiaSystem>(prior_, precision);
  }

  [[nodiscard]] bool is_accurate(const Sites& sites, Summary& summary,
                                 const Context& context) const override {
    if (reports_errors_) {
      report_errors(*prior_, sites, summary, context);
    }
    return true;
  }

 private:
  SharedPrior prior_;
  bool reports_errors_;
};

/// The posterior's factor drops products of far neighbours' coefficients, and can break down if
/// their sizes sum to 10 or more. They stay near 3 under a Matérn kernel. Under a squared
/// exponential, they are those of a polynomial of high degree, until a nugget tames them.
double largest_far_sum(const SparsePrior& prior) {
  const Pattern& pattern = *prior.pattern;
  const auto far = prior.conditionals.coefficients.bottomRightCorner(
      pattern.neighbours() - pattern.near_neighbours(), pattern.size() - 1 - pattern.longest());
  return far.size() == 0 ? 0 : far.cwiseAbs().colwise().sum().maxCoeff();
}

class Vecchia final : public Solver {
 public:
  explicit Vecchia(const Options& options)
      : neighbours_(options["neighbours"].integer()),
        estimates_error_(options["estimate_error"].flag()) {
    if (options.has("nugget")) {
      nugget_ = options["nugget"].number();
    }
  }

  [[nodiscard]] std::unique_ptr<const CovarianceOperator> covariance(
      const CovarianceRequest& request, const Context& context) const override {
    if (SharedPrior prior = approximate(request, nugget_, context)) {
      return std::make_unique<VecchiaCovariance>(std::move(prior),
                                                 request.is_final && estimates_error_);
    }
    return low_rank()->covariance(request, context);
  }

  [[nodiscard]] std::shared_ptr<const Solver> with_fixed_choices(
      const CovarianceRequest& request, const Context& context) const override {
    const SharedPrior prior = pattern_ ? nullptr : approximate(request, nugget_, context);
    if (!prior) {
      return nullptr;
    }
    const auto fixed = std::make_shared<Vecchia>(*this);
    fixed->pattern_ = prior->local.pattern;
    fixed->least_nugget_ = prior->nugget;
    return fixed;
  }

  [[nodiscard]] std::shared_ptr<const Posterior> restore(const Problem& problem,
                                                         const NamedArrays& saved,
                                                         const Context& context) const override {
    if (saved_type(saved) != VecchiaPosterior::kType) {
      return low_rank()->restore(problem, saved, context);
    }
    const auto column = [&](const char* name) -> Vector {
      return saved_array(saved, name, problem.size(), 1);
    };
    const SharedPrior prior = approximate({problem.prior(), problem.inputs},
                                          saved_array(saved, "nugget", 1, 1)(0), context);
    if (!prior) {
      return nullptr;
    }
    return std::make_shared<VecchiaPosterior>(
        prior, FactoredSystem(*prior, prior->local, prior->ordered(column("site_precision"))),
        column("weights"), column("local_means"));
  }

  /// A fit holds the prior, a factor and its inverse, and for a while those of more neighbours.
  [[nodiscard]] double bytes(const ProblemSize& size) const override {
    return sizeof(double) * size.rows * (3 * list_length(size) + 2 * size.features + 28);
  }

  [[nodiscard]] std::optional<double> operations(const ProblemSize& size,
                                                 double systems) const override {
    const double m = std::min(static_cast<double>(neighbours_), size.rows);
    const double system = 150 * std::pow(list_length(size), 2);
    const double conditionals = (size.wants_gradient ? 2 : 1) * (5 * m + 100) * m * m +
                                (size.wants_gradient ? 1.5 : 1) * kernel_operations(size, m * m);
    // A cold fit also finds its neighbours, and estimates its errors.
    const double once = size.is_warm ? 0 : 2e4 * m * size.features + 4 * conditionals + 6 * system;
    // The methods count factorisations of a dense matrix. Here Newton's method makes one in each of
    // its steps, and EP only one in each sweep.
    return size.rows * (once + conditionals + std::clamp(systems, 6.0, 10.0) * system);
  }

 private:
  [[nodiscard]] double list_length(const ProblemSize& size) const {
    const double growth = std::clamp(1 + size.features / 4, 1.5, 4.0);
    return std::min(growth * static_cast<double>(neighbours_), size.rows);
  }

  /// Returns null if all the kernel's terms have a low rank, so that nothing need be approximated.
  [[nodiscard]] SharedPrior approximate(const CovarianceRequest& request,
                                        std::optional<double> nugget,
                                        const Context& context) const {
    const Terms terms(request.prior, request.train);
    if (terms.local.priors.empty()) {
      return nullptr;
    }
    auto pattern = pattern_;
    if (!pattern || pattern->size() != request.train.size()) {
      pattern = std::make_shared<Pattern>(
          std::make_shared<Ordering>(terms.local, request.train, more_neighbours(neighbours_),
                                     context),
          neighbours_, context);
    }
    const auto with_nugget = [&](double share) {
      return std::make_shared<Approximation>(request.prior, terms, request.train, pattern, share,
                                             context);
    };
    if (nugget) {
      return with_nugget(*nugget);
    }
    // Tuning keeps its nugget for as long as it dares, since a change makes the evidence jump.
    const double allowed = pattern_ ? 10 : 6;
    for (const double share : {1e-10, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3}) {
      if (auto prior = share >= least_nugget_ ? with_nugget(share) : nullptr;
          prior && largest_far_sum(prior->local) < allowed) {
        return prior;
      }
    }
    return with_nugget(1e-2);
  }

  Index neighbours_;
  bool estimates_error_;
  std::optional<double> nugget_;
  // These two are set while tuning.
  double least_nugget_ = 0;
  std::shared_ptr<const Pattern> pattern_;
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<Vecchia>(
      {.name = "vecchia",
       .description =
           "Condition each row on its nearest neighbours. Time and memory are linear in the rows, "
           "and fine patterns are kept. It suits maps and other data with few features, under a "
           "matern kernel, and it reports its own error.",
       .citation = "Vecchia (1988); Schafer, Katzfuss and Owhadi (2021); Kundig and Sigrist (2024)",
       .options = {
           Option::integer("neighbours", "The number of earlier rows that each is conditioned on.")
               .at_least(1)
               .at_most(1000)
               .by_default("20"),
           Option::number("nugget",
                          "The share of each latent variance that is added to it as noise. By "
                          "default it is 1e-10, or as much more as a very smooth kernel needs.")
               .at_least(1e-14)
               .at_most(1),
           Option::flag("estimate_error",
                        "Estimate in the final fit how far the approximation moves the log "
                        "evidence, and warn if that is far.")
               .by_default("true")}});
}

}  // namespace gpclab::vecchia
