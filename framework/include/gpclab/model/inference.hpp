// An inference method computes the posterior and the evidence of a model at fixed hyperparameters.
#pragma once

#include "gpclab/base/context.hpp"
#include "gpclab/model/likelihood.hpp"
#include "gpclab/model/posterior.hpp"
#include "gpclab/model/prior.hpp"
#include "gpclab/model/summary.hpp"

namespace gpclab {

class Solver;

/// A model at fixed hyperparameters, its data, and what is wanted of it.
struct Problem {
  /// There is a prior for each latent function, or one that all of them share.
  std::span<const Prior> priors;
  /// It applies any weights and offsets of the targets; see with_row_terms.
  const Likelihood& likelihood;
  const Inputs& inputs;
  Observations observations;

  bool wants_gradient = false;
  /// If false, as it is while tuning, the solution need not have a posterior.
  bool wants_predictions = true;
  /// What this method left for the same data at other hyperparameters, or null.
  const NamedArrays* warm_start = nullptr;
  /// The solver that the user named, or null. Only a method that `uses_solver` is given one.
  const Solver* solver = nullptr;
  /// Whether the summary goes to the user, so that it is worth some work to estimate its errors.
  bool is_final = false;

  [[nodiscard]] Index size() const { return inputs.size(); }
  [[nodiscard]] Index latents() const { return likelihood.latent_count(observations.targets); }
  [[nodiscard]] const Prior& prior(Index latent = 0) const {
    return priors[priors.size() == 1 ? 0 : latent];
  }
  /// The same model and data, for a method that another one calls to get a posterior.
  [[nodiscard]] Problem for_guide() const { return {priors, likelihood, inputs, observations}; }
};

/// The derivatives of the log evidence.
struct EvidenceAdjoint {
  /// There is an adjoint for each of the problem's priors.
  std::vector<PriorAdjoint> priors{};
  /// This gradient is shaped like the likelihood's parameters.
  std::vector<Vector> likelihood{};
  /// Whether they are only close to the true ones, so that a search cannot drive them to zero.
  bool approximate = false;
  /// The standard errors of a sampled gradient, shaped like all the hyperparameters: each prior's,
  /// then the likelihood's. Otherwise it is empty.
  std::vector<Vector> std_errors{};
};

struct Solution {
  std::shared_ptr<const Posterior> posterior{};
  Summary summary{};
  /// This is set if the gradient was wanted, and the method has one.
  std::optional<EvidenceAdjoint> adjoint{};
  /// Anything that would speed up the next solution while hyperparameters are tuned.
  NamedArrays warm_start{};
};

/// Solves a problem from a warm start, which may be null.
using SolveFrom = std::function<Solution(const NamedArrays* warm_start, const Context&)>;

/// Calls `solve` with the problem's warm start. If there is none and the posterior may have several
/// modes, it also starts from the data: from the sites exp(shift f - precision f² / 2) that expand
/// each row's log likelihood about its typical latent value, under those two names. It keeps the
/// result with the higher evidence, and warns if they differ.
Solution solve_from_two_starts(const Problem& problem, const SolveFrom& solve,
                               const Context& context);

/// The sites of that second start. The likelihood must be smooth.
NamedArrays sites_at_data(const Problem& problem);

/// The size of a problem, for estimating its memory before any work starts.
struct ProblemSize {
  double rows;
  double latents;
  double priors;
  bool wants_gradient;
  /// If it is set, it returns Covariance::likely_rank at the starting hyperparameters.
  std::function<std::optional<Index>()> likely_rank{};
  /// See Problem::solver.
  const Solver* solver = nullptr;
  /// The number of features, after encoding.
  double features = 1;
  /// Whether the method starts from a warm start, as it does for most of a search.
  bool is_warm = false;

  /// The bytes of one covariance matrix, as held by the solver that Solver::chosen gives.
  [[nodiscard]] double covariance_bytes(bool may_use_root) const;
};

/// The former name of ProblemSize.
using Extent = ProblemSize;

class Inference : public Component {
 public:
  static constexpr const char* kKind = "inference";

  /// Says why this method cannot work with a likelihood, or nothing if it can. It is asked before
  /// any work starts, and `infer` gets only likelihoods that pass. By default all do.
  [[nodiscard]] virtual std::optional<std::string> why_unsupported(
      const Likelihood& likelihood) const;

  /// Throws InputError if its options do not suit such data. Also asked before any work starts.
  virtual void check(const Dataset& /*train*/) const {}

  /// Whether solutions can have an adjoint. If not, tuning searches without derivatives.
  [[nodiscard]] virtual bool has_gradient() const { return false; }

  /// Whether `infer` does its algebra through Problem::solver under this likelihood.
  [[nodiscard]] virtual bool uses_solver(const Likelihood& /*likelihood*/) const { return false; }

  /// Whether `infer` takes a prior for each latent function.
  [[nodiscard]] virtual bool separates_priors() const { return false; }

  /// Whether it takes a scalar likelihood on several real targets at once.
  [[nodiscard]] virtual bool takes_several_targets() const { return false; }

  /// Whether its posteriors have a joint covariance. A sampler's do not.
  [[nodiscard]] virtual bool has_joint_covariance() const { return true; }

  /// Estimates the most bytes that `infer` holds at once. The default allows three n x n matrices
  /// for each latent function.
  [[nodiscard]] virtual double memory(const ProblemSize& size) const {
    return 3 * sizeof(double) * size.latents * size.rows * size.rows;
  }

  /// Estimates the work of `infer`, with that of the kernel. The unit is the time of one operation
  /// in a large matrix product, and slower work counts as more. The default is that of a method
  /// which factorises an n x n matrix a few times for each latent function.
  [[nodiscard]] virtual double operations(const ProblemSize& size) const;

  /// A sampler that will run at this many points, whose results are then averaged, may return a
  /// copy that draws less at each. The default returns null.
  [[nodiscard]] virtual std::shared_ptr<const Inference> for_average_of(Index /*points*/) const {
    return nullptr;
  }

  /// A cheap method whose evidence is close to this one's, or null. Tuning starts from its optimum
  /// and, if this method has no gradient, stays there.
  [[nodiscard]] virtual std::shared_ptr<const Inference> approximation(
      const Likelihood& /*likelihood*/) const {
    return nullptr;
  }

  /// Some methods make choices that would jump as the hyperparameters move, such as of inducing
  /// inputs. Those return a copy that keeps the choices made for this problem, and tuning searches
  /// with that copy. The default returns null.
  [[nodiscard]] virtual std::shared_ptr<const Inference> with_fixed_choices(
      const Problem& problem, const Context& context) const;

  /// Running out of iterations is a status and a warning. NumericalError is for having no answer.
  [[nodiscard]] virtual Solution infer(const Problem& problem, const Context& context) const = 0;

  /// The posterior that saved these arrays, or null if they are not understood. The context has the
  /// random stream that `infer` had. The default knows the framework's own posteriors, and asks
  /// the problem's solver if it has one. Only a method that changes their marginals needs more.
  [[nodiscard]] virtual std::shared_ptr<const Posterior> restore(const Problem& problem,
                                                                 const NamedArrays& saved,
                                                                 const Context& context) const;

  /// These are the former names of why_unsupported and with_fixed_choices. Either name may be
  /// called, and either overridden.
  [[nodiscard]] virtual std::optional<std::string> objection(const Likelihood& likelihood) const;
  [[nodiscard]] virtual std::shared_ptr<const Inference> pinned(const Problem& problem,
                                                                const Context& context) const;
};

}  // namespace gpclab
