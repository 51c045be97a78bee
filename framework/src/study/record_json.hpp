// Records as JSON. Numbers keep every bit; infinities, which JSON lacks, are "inf" and "-inf".
#pragma once

#include <nlohmann/json.hpp>

#include "study/record.hpp"

namespace gpclab {

using Json = nlohmann::ordered_json;

Json number_json(double number);
Json optional_json(const std::optional<double>& number);
/// A list of rows.
Json matrix_json(const Matrix& matrix);

/// The fields that `fit --json` and stored cells share: all but targets and predictions.
Json outcome_json(const Record& record);

Json record_json(const Record& record);
/// Throws if the JSON is not a whole record.
Record read_record(const Json& json);

/// On one line, or indented. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json, int indent = -1);

}  // namespace gpclab
