// Converts records to and from JSON. Numbers keep every bit. JSON has no infinities, so they become
// the strings "inf" and "-inf".
#pragma once

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "study/fit/record.hpp"

namespace gpclab {

using Json = nlohmann::ordered_json;

/// An empty object with room for so many keys. An object copies all its values whenever it grows
/// beyond its room, so this is for one that will hold an entry for each row.
Json large_object(std::size_t keys = 40);

Json number_json(double number);
Json optional_json(const std::optional<double>& number);
/// A matrix becomes a list of rows.
Json matrix_json(const Matrix& matrix);

/// Throws at a number with a fraction or an exponent, whose cast by the library may be undefined.
template <class Integer = Index>
Integer read_integer(const Json& json) {
  if (!json.is_number_integer()) {
    throw std::invalid_argument(json.dump().substr(0, 40) + " is not a whole number");
  }
  return json.get<Integer>();
}

/// Returns an object with a key for each optional part that the targets have: their stated kind,
/// weights, offsets, trials and groups. Hashes, stored cells and model files all use this form.
Json target_extras_json(const Targets& targets);
void read_target_extras(const Json& json, Targets& targets);

Json prediction_json(const Prediction& prediction);
Prediction read_prediction(const Json& object);

/// This leaves out Summary::form.
Json summary_json(const Summary& summary);
Summary read_summary(const Json& json);

/// Writes the fields that `fit --json` and stored cells share.
Json outcome_json(const FitOutcome& outcome);

/// The keys of `opening` come first.
Json record_json(const Record& record, const Json& opening = Json::object());
/// Throws if the JSON is not a whole record.
Record read_record(const Json& json);

Json config_json(const Config& config);
Config read_config(const Json& json, const Location& where);

/// Parses untrusted text. It also throws at nesting so deep that it could exhaust the stack.
Json parse_json(std::string_view text);

/// Writes JSON on one line, unless an indent is given. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json, int indent = -1);

}  // namespace gpclab
