// The posterior covariance S on the pattern, by Takahashi's recurrence: row i has the entries S c
// and the variance e + cᵀ S c. Entries outside the pattern count as zero.
//
// This is also the factorisation run backwards. So S is exactly the derivative of the factor's log
// determinant in R, and the gradient of an evidence is that of the value which is reported.
#pragma once

#include "factor.hpp"

namespace gpclab::vecchia {

class SelectedInverse {
 public:
  /// It refers to the factor.
  explicit SelectedInverse(const Factor& factor);

  [[nodiscard]] const Vector& diagonal() const { return diagonal_; }

  /// The derivatives of -½ log |I + K T| in the prior's conditionals.
  [[nodiscard]] Conditionals adjoint() const;

 private:
  /// A worker's space for one row. Both vectors have an entry for each row on its list.
  struct Scratch {
    Slots slots;
    Vector in;
    Vector out;
  };
  [[nodiscard]] std::vector<Scratch> scratch_for_workers() const;

  /// Sets `out` to S `in` on the list of row i, and returns their inner product.
  double multiply(Index i, Scratch& scratch) const;

  const Factor& factor_;
  const Pattern& pattern_;
  Vector diagonal_;
  Matrix lower_;
};

}  // namespace gpclab::vecchia
