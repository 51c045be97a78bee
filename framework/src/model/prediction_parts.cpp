#include "model/prediction_parts.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/memory.hpp"

namespace gpclab {
namespace {

/// A bound on the number of features after encoding.
Index most_features(const Inputs& train) {
  Index count = train.dimension();
  for (Index column = 0; column < std::ssize(train.text_names()); ++column) {
    const auto values = train.text(column);
    count += std::ssize(std::unordered_set<std::string_view>(values.begin(), values.end()));
  }
  return count;
}

}  // namespace

Prediction predict_in_parts(const Model& model, const Inputs& train,
                            const PredictionRequest& request, const Context& context) {
  const Inputs& test = request.inputs;
  if (test.size() <= kRowsInPart) {
    return model.predict_cases(request, context);
  }
  const auto row_bytes = static_cast<double>(sizeof(double) * (most_features(train) + 1));
  constexpr double kPartBytes = 32e6;
  const double room = std::min(memory_limit() / 8, kPartBytes) / row_bytes;
  const Index rows = std::max<Index>(static_cast<Index>(room) / kRowsInPart, 1) * kRowsInPart;
  std::vector<Prediction> parts;
  for (Index first = 0; first < test.size(); first += rows) {
    const Index count = std::min(rows, test.size() - first);
    const bool has_targets = request.targets != nullptr;
    const Targets targets = has_targets ? request.targets->slice(first, count) : Targets();
    parts.push_back(model.predict_cases(
        {test.slice(first, count), has_targets ? &targets : nullptr, request.interval}, context));
  }
  return parts.size() == 1 ? std::move(parts[0]) : concatenate(parts);
}

}  // namespace gpclab
