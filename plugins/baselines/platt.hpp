// Platt's (2000) scaling: a score s becomes the probability link(a s + b).
#pragma once

#include "gpclab/base/context.hpp"
#include "gpclab/model/prediction.hpp"
#include "gpclab/numerics/special.hpp"
#include "gpclab/registry/registry.hpp"

namespace gpclab::baselines {

class Platt {
 public:
  static Option option();
  explicit Platt(const Options& options);

  /// A column of a ≥ 0 and b for each column of held-out scores, against the signs_of the labels.
  [[nodiscard]] Matrix fit(const Matrix& scores, const Matrix& signs, const Context& context) const;
  /// With several columns, each class's probability against the rest is divided by their sum.
  [[nodiscard]] Prediction apply(const Matrix& lines, const Matrix& scores) const;

 private:
  [[nodiscard]] Vector fit_one(const Vector& scores, const Vector& signs) const;

  Derivatives (*log_link_)(double);
};

}  // namespace gpclab::baselines
