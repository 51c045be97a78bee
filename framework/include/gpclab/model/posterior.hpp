#pragma once

#include <map>
#include <optional>
#include <string>

#include "gpclab/data/inputs.hpp"
#include "gpclab/model/prediction.hpp"

namespace gpclab {

using NamedArrays = std::map<std::string, Matrix>;

/// The latent functions, given the training data. Immutable, and safe to share between threads.
class Posterior {
 public:
  virtual ~Posterior() = default;

  /// At new inputs. Models call it in parallel, on a few hundred inputs at a time.
  [[nodiscard]] virtual LatentMarginals marginals(const Inputs& inputs) const = 0;

  /// All that the prior and the training inputs do not determine. While hyperparameters are tuned,
  /// the method that made this posterior gets these arrays back as its warm start.
  [[nodiscard]] virtual NamedArrays save() const = 0;

  /// At each training input, given all the other cases; nothing if the method has no such estimate.
  [[nodiscard]] virtual std::optional<LatentMarginals> leave_one_out() const {
    return std::nullopt;
  }
};

}  // namespace gpclab
