// What a model predicts for a typical row, as some of its columns are varied.
#pragma once

#include "report/model/features.hpp"
#include "study/fit/model_file.hpp"

namespace gpclab::explanation {

/// The probability of each class, or the mean of the first numeric target. A model that gives only
/// labels has 1 for the class that it chooses.
struct Response {
  Matrix value;
  /// The ends of its credible interval. They are empty if there is none.
  Matrix lower{};
  Matrix upper{};
  /// The posterior standard deviation of the latent value. It is empty if there is none.
  Vector latent_sd{};
};

class TypicalRow {
 public:
  /// It refers to `fit`.
  explicit TypicalRow(const FittedModel::State& fit);

  [[nodiscard]] const Dataset& train() const { return fit_.setup.train; }
  /// Copies of the row, for the caller to vary.
  [[nodiscard]] Inputs::Columns copies(Index count) const;
  /// Predicts at an offset of 0 and with one trial. `level` is that of the interval, or 0 for none.
  [[nodiscard]] Response response(Inputs::Columns varied, double level,
                                  const Context& context) const;

  /// Names the response, as in "probability of yes".
  [[nodiscard]] std::string label() const;
  /// Says what is held fixed while `varied` columns change.
  [[nodiscard]] std::string conditions(Index varied) const;
  [[nodiscard]] std::string cell_text(const Feature& feature) const {
    return feature.cell_text(row_, 0);
  }

 private:
  const FittedModel::State& fit_;
  Inputs row_;
  bool gives_probabilities_;
};

}  // namespace gpclab::explanation
