// A solver does the linear algebra of a Gaussian process under Gaussian sites. Laplace's method, EP
// and every SiteInference see the prior covariance K only through it, so a solver that scales makes
// all of them scale. docs/plugins.md has a tutorial.
#pragma once

#include "gpclab/model/inference.hpp"

namespace gpclab {

/// The factor exp(shift f - precision f² / 2). The precision may be zero or negative.
struct Site {
  double precision = 0;
  double shift = 0;

  /// The slope of its logarithm.
  [[nodiscard]] double slope_at(double f) const { return shift - precision * f; }
};

/// K under sites with the precisions T, which may be zero or negative. Below, R is (K + T⁻¹)⁻¹. A
/// system may refer to the CovarianceOperator that made it.
class SiteSystem {
 public:
  virtual ~SiteSystem() = default;

  /// log |I + K T|.
  [[nodiscard]] virtual double log_determinant() const = 0;
  /// (I + T K)⁻¹ b.
  [[nodiscard]] virtual Vector weights(const Vector& b) const = 0;
  /// The diagonal of (K⁻¹ + T)⁻¹. It may keep its work for `adjoint`. If the operator has its own
  /// `sweeps`, an entry may be rough where the precision is nearly zero.
  [[nodiscard]] virtual Vector variances() = 0;
  /// Turns the adjoint ½ (a bᵀ + b aᵀ - R) of K into those of the kernel matrices behind it.
  [[nodiscard]] virtual PriorAdjoint adjoint(const Vector& a, const Vector& b) = 0;
  /// The posterior whose mean at the training inputs is m + K weights. It must not refer to the
  /// system or to the operator.
  [[nodiscard]] virtual std::shared_ptr<const Posterior> posterior(Vector weights) && = 0;
};

/// How far the sites are from their fixed point, between two sweeps.
struct SweepProgress {
  /// The precisions that the method would give the sites now.
  const Vector& next_precision;
  /// The furthest that such an update would move a marginal, in standard deviations.
  double residual;
  /// The residual at which the method stops.
  double tolerance;
};

/// The approximation q(f) ∝ N(f; m, K) Π site_i(f_i), while its sites are updated. All start flat.
class SiteSweeps {
 public:
  virtual ~SiteSweeps() = default;

  /// A rule returns the new site i, given the marginal of f_i. By itself, that site leaves q
  /// proper.
  using Rule = std::function<Site(Index i, const Gaussian& marginal)>;

  /// Updates every site once.
  virtual void sweep(const Rule& rule, const Context& context) = 0;
  [[nodiscard]] virtual std::vector<Gaussian> marginals() const = 0;

  /// A batch rule returns the new sites from `first` on, given their marginals.
  using BatchRule = std::function<std::vector<Site>(Index first, std::span<const Gaussian>)>;

  /// Updates every site once, for a rule that is costly to call. A site is left as it is if the
  /// earlier ones of its batch have made its update improper. The default has a single batch.
  virtual void sweep_in_batches(const BatchRule& rule, const Context& context);

  /// Takes the sites of a warm start, none of which is negative. The default does so in a sweep.
  virtual void start_from(const Vector& precision, const Vector& shift, const Context& context);

  /// A method that calls this before the first sweep and after each lets the sweeps save work. The
  /// marginals need then be only as accurate as the residual or the tolerance, whichever is larger.
  /// It returns true if it had to correct them.
  virtual bool adapt(const SweepProgress& /*progress*/, const Context& /*context*/) {
    return false;
  }
  /// Whether `adapt` is worth calling.
  [[nodiscard]] virtual bool can_adapt() const { return false; }

  /// Whether a sweep shows its rule the marginals from before the sweep, for every site.
  [[nodiscard]] virtual bool is_simultaneous() const { return false; }

  [[nodiscard]] Site site(Index i) const { return {precision_[i], shift_[i]}; }
  [[nodiscard]] const Vector& precision() const { return precision_; }
  [[nodiscard]] const Vector& shift() const { return shift_; }

 protected:
  explicit SiteSweeps(Index sites) : precision_(Vector::Zero(sites)), shift_(precision_) {}

  /// `next`, unless it would make q improper in the place of site i.
  [[nodiscard]] Site if_proper(Index i, const Site& next, const Gaussian& marginal) const {
    return 1 + (next.precision - precision_[i]) * marginal.variance > 0 ? next : site(i);
  }

  Vector precision_;
  Vector shift_;
};

/// The prior covariance K of one latent function at the training inputs, as a solver holds it. It
/// may be an approximation to the kernel's matrix.
class CovarianceOperator {
 public:
  virtual ~CovarianceOperator() = default;

  /// The product K x.
  [[nodiscard]] virtual Vector operator*(const VectorView& x) const = 0;
  /// Throws NumericalError if the sites make the posterior improper.
  [[nodiscard]] virtual std::unique_ptr<SiteSystem> with_sites(Vector precision) const = 0;

  /// Starts the sweeps of a site method. They may refer to this operator and to the prior mean. The
  /// default updates all the sites at once, with one call of `with_sites` for each sweep.
  [[nodiscard]] virtual std::unique_ptr<SiteSweeps> sweeps(const Vector& mean) const;

  /// How many products with K cost as much as `with_sites`. If that is many, Laplace's method takes
  /// most of its steps by conjugate gradients.
  [[nodiscard]] virtual Index factorization_cost() const { return 0; }

  /// The operator's own errors move the latent values by about this much, so their mode need
  /// not be found more closely.
  [[nodiscard]] virtual double resolution() const { return 0; }

  /// This is asked at the final sites, and may add diagnostics or warn. If it returns false, the
  /// method starts again with the dense solver.
  [[nodiscard]] virtual bool is_accurate(const Sites& /*sites*/, Summary& /*summary*/,
                                         const Context& /*context*/) const {
    return true;
  }
};

struct CovarianceRequest {
  const Prior& prior;
  const Inputs& train;
  /// Whether SiteSystem::adjoint will be called.
  bool wants_adjoint = false;
  /// See Problem::is_final.
  bool is_final = false;
};

class Solver : public Component {
 public:
  static constexpr const char* kKind = "solver";

  /// The operator must not refer to the request. Throws NumericalError if K cannot be held.
  [[nodiscard]] virtual std::unique_ptr<const CovarianceOperator> covariance(
      const CovarianceRequest& request, const Context& context) const = 0;

  /// Estimates the bytes of one operator or system. A method holds about three at once. The default
  /// is that of an n x n matrix.
  [[nodiscard]] virtual double bytes(const ProblemSize& size) const {
    return sizeof(double) * size.rows * size.rows;
  }

  /// Estimates the work of one operator and of that many systems, in the units of
  /// Inference::operations. By default it is that of a root of K that has the size `bytes`.
  [[nodiscard]] virtual std::optional<double> operations(const ProblemSize& /*size*/,
                                                         double /*systems*/) const {
    return std::nullopt;
  }

  /// As Inference::with_fixed_choices, for a solver's own choices, such as of neighbours.
  [[nodiscard]] virtual std::shared_ptr<const Solver> with_fixed_choices(
      const CovarianceRequest& /*request*/, const Context& /*context*/) const {
    return nullptr;
  }

  /// Returns the posterior of this solver that saved these arrays. The default returns null, and
  /// loading a model then runs its inference again.
  [[nodiscard]] virtual std::shared_ptr<const Posterior> restore(const Problem& /*problem*/,
                                                                 const NamedArrays& /*saved*/,
                                                                 const Context& /*context*/) const {
    return nullptr;
  }

  /// The solver that holds all of K, and takes O(n³).
  static const std::shared_ptr<const Solver>& dense();
  /// The solver that holds a root of K if its numerical rank r is far below n, as that of a linear
  /// kernel or of a smooth one on few features is. It then takes O(n r²), and is dense otherwise.
  static const std::shared_ptr<const Solver>& low_rank();
  /// The dense solver in single precision, which halves the work. A search gives it to a method
  /// that `uses_solver`, even if the user named none. It takes no negative precision, and its
  /// diagnostic "rounding" estimates the error of the log evidence.
  static const std::shared_ptr<const Solver>& single_precision();
  /// The solver that the user named or, if that is null, `low_rank` or `dense`.
  static const Solver& chosen(const Solver* named, bool may_use_root) {
    return named != nullptr ? *named : *(may_use_root ? low_rank() : dense());
  }
};

}  // namespace gpclab
