#pragma once

#include <map>
#include <optional>
#include <string>

#include "gpclab/base/random.hpp"
#include "gpclab/data/inputs.hpp"
#include "gpclab/model/prediction.hpp"
#include "gpclab/model/saved.hpp"
#include "gpclab/numerics/linalg.hpp"

namespace gpclab {

/// A Gaussian posterior at the training inputs, with mean m + K weights and precision K⁻¹ + W.
struct Sites {
  /// The blocks of W, n x C².
  Matrix precision;
  /// n x C.
  Matrix weights;
};

/// The latent functions, given the training data. Immutable, and safe to share between threads.
class Posterior {
 public:
  virtual ~Posterior() = default;

  /// Of the mixtures that `marginals` returns. The more there are, the fewer inputs it gets at
  /// once.
  [[nodiscard]] virtual Index components() const { return 1; }

  /// At new inputs. Models call it in parallel, on at most a few hundred inputs at a time.
  [[nodiscard]] virtual LatentMarginals marginals(const Inputs& inputs) const = 0;

  /// What Inference::restore needs, beyond the problem, to give the same marginals to the bit. If
  /// that is nothing, loading a model solves the problem again.
  [[nodiscard]] virtual NamedArrays save() const { return {}; }

  /// At each training input, given all the other cases; nothing if the method has no such estimate.
  [[nodiscard]] virtual std::optional<LatentMarginals> leave_one_out() const {
    return std::nullopt;
  }

  /// If it has that form, which lets it guide a sampler.
  [[nodiscard]] virtual std::optional<Sites> sites() const { return std::nullopt; }

  /// Of a Gaussian posterior: the covariance of all n C latent values, the first function's first.
  [[nodiscard]] virtual std::optional<Matrix> joint_covariance(const Inputs& /*inputs*/) const {
    return std::nullopt;
  }

  /// Joint draws of the latent values at the inputs, stacked like LatentMarginals::means; nothing
  /// if the method gives none. By default, from the joint covariance.
  [[nodiscard]] virtual std::optional<Matrix> draw(const Inputs& inputs, Index count,
                                                   RandomStream random) const;
};

/// Such draws for an n x C mean and a covariance of order n C, which may be singular.
Matrix draw_gaussian(const Matrix& mean, Symmetric covariance, Index count, RandomStream random);

}  // namespace gpclab
