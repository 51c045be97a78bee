#pragma once

#include "density.hpp"

namespace gpclab::generative {

/// A hidden Markov model of the bytes of a string; h is the whole path of its states. Its
/// parameters are the logits of its table, column by column.
class HiddenMarkov final : public Density {
 public:
  /// The table has a row for each state: its chance to be first, its chances of each next state,
  /// and its chances of each letter and then of any other byte.
  HiddenMarkov(std::string letters, Matrix table);
  static HiddenMarkov fit(std::span<const std::string> strings, Index states, RandomStream random,
                          const Context& context);

  /// Strings of different lengths share no path.
  [[nodiscard]] Matrix log_overlaps(const Items& rows, const Items& columns) const override;
  [[nodiscard]] Vector log_self_overlaps(const Items& items) const override;
  [[nodiscard]] Matrix scores(const Items& items) const override;

 private:
  [[nodiscard]] Index states() const { return table_.rows(); }
  /// The table's column for a byte.
  [[nodiscard]] Index column_of(char byte) const;
  /// The chance of each byte in each state, a column for each position.
  [[nodiscard]] Matrix emissions(const std::string& text) const;
  /// Turns emissions into each state's chance given the bytes so far, and returns their log
  /// probability.
  double filter(Matrix& emissions) const;
  /// How often each entry of the table is expected to be used. Adds log p(x) to `total`.
  [[nodiscard]] Matrix expected_counts(const std::string& text, double& total) const;
  /// Each entry replaced by the sum over its distribution.
  [[nodiscard]] Matrix totals(const Matrix& counts) const;

  std::string letters_;
  Matrix table_;
};

}  // namespace gpclab::generative
