#include "gpclab/numerics/special.hpp"
#include "model/prediction_fields.hpp"

namespace gpclab {

Matrix Prediction::probabilities() const {
  Matrix values = log_probabilities;
  vectorized::exp(entries(values));
  return values;
}

Index Prediction::label(Index row) const {
  if (labels.size() > 0) {
    return static_cast<Index>(labels(row));
  }
  Index best = 0;
  log_probabilities.row(row).maxCoeff(&best);
  return best;
}

Prediction concatenate(const std::vector<Prediction>& parts) {
  Prediction whole;
  for (const PredictionField& field : kPredictionFields) {
    Index rows = 0;
    for (const Prediction& part : parts) {
      rows += (part.*field.member).rows();
    }
    Matrix& joined = whole.*field.member;
    joined.resize(rows, parts.empty() ? 0 : (parts.front().*field.member).cols());
    Index row = 0;
    for (const Prediction& part : parts) {
      joined.middleRows(row, (part.*field.member).rows()) = part.*field.member;
      row += (part.*field.member).rows();
    }
  }
  return whole;
}

}  // namespace gpclab
