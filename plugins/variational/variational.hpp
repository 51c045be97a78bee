// The base class of the variational methods.
#pragma once

#include "ascent.hpp"
#include "inducing_choice.hpp"
#include "sparse_family.hpp"

namespace gpclab::variational {

/// Maximises a bound over Gaussians, in full or on inducing inputs.
class Variational : public Inference {
 public:
  /// Reads the options that `schema` adds.
  explicit Variational(const Options& options);

  static Schema schema(Schema own, bool can_be_sparse = true);

  [[nodiscard]] bool has_gradient() const override { return true; }
  void check(const Dataset& train) const final;
  [[nodiscard]] double memory(const ProblemSize& size) const override;
  [[nodiscard]] std::shared_ptr<const Inference> with_fixed_choices(
      const Problem& problem, const Context& context) const final;
  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const final;

 protected:
  [[nodiscard]] bool sparse() const { return choice_.selector != nullptr; }

  /// The work with `factors` separate factorisations, each of which couples that many functions.
  [[nodiscard]] double operations_with(const ProblemSize& size, double factors,
                                       double coupled) const;

  [[nodiscard]] virtual std::shared_ptr<Variational> clone() const = 0;
  [[nodiscard]] virtual std::unique_ptr<SiteBound> site_bound(const Problem& problem) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Family> full_family(const Problem& problem,
                                                            const SiteBound& sites) const = 0;
  /// Adds to the solution anything that the method gives beyond the bound.
  virtual void amend(Solution& /*solution*/, const Problem& /*problem*/, const SiteBound& /*sites*/,
                     const State& /*state*/, const Context& /*context*/) const {}

 private:
  [[nodiscard]] Solution solve(const Problem& problem, const SiteBound& sites, const Family& family,
                               const NamedArrays* start, const Context& context) const;
  [[nodiscard]] Inputs inducing_inputs(const Problem& problem, const SiteBound& sites,
                                       const Context& context) const;
  [[nodiscard]] std::unique_ptr<SparseFamily> sparse_family(const Problem& problem,
                                                            const SiteBound& sites, Index& used,
                                                            const Context& context) const;

  /// Returns a warm start from a fit to some of the rows, or nothing if there are too few rows for
  /// that to save time.
  [[nodiscard]] std::optional<NamedArrays> subsample_start(const Problem& problem,
                                                           const SiteBound& sites,
                                                           const SparseFamily& family,
                                                           const Context& context) const;

  Stopping stopping_;
  InducingChoice choice_;
  std::optional<Inputs> fixed_inducing_;
};

void add_selectors(Registry& registry);

}  // namespace gpclab::variational
