#include "study/store/record_json.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/prediction_fields.hpp"
#include "study/store/json_parser.hpp"
#include "study/store/status_names.hpp"

namespace gpclab {
namespace {

constexpr std::array<std::string_view, 4> kTargetKindNames{"classes", "ordered_classes", "counts",
                                                           "reals"};
constexpr std::array kTargetVectors{std::pair("weights", &Targets::weights),
                                    std::pair("offsets", &Targets::offsets),
                                    std::pair("trials", &Targets::trials)};

double read_number(const Json& json) {
  return json.is_string() ? std::stod(json.get<std::string>()) : json.get<double>();
}

std::optional<double> read_optional(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(read_number(json));
}

Json vector_json(const Vector& values) {
  Json list = Json::array();
  std::transform(values.begin(), values.end(), std::back_inserter(list), number_json);
  return list;
}

Matrix read_matrix(const Json& rows) {
  if (rows.is_binary()) {
    return unpack_matrix(rows);
  }
  const std::size_t width = rows.empty() ? 0 : rows.at(0).size();
  if (std::ranges::any_of(rows, [&](const Json& row) { return row.size() != width; })) {
    throw std::invalid_argument("the rows of a matrix differ in length");
  }
  Matrix matrix(rows.size(), width);
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index j = 0; j < matrix.cols(); ++j) {
      matrix(i, j) = read_number(rows.at(i).at(j));
    }
  }
  return matrix;
}

template <class Enum>
Enum read_name(const Json& json, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) {
    throw std::invalid_argument("unknown word " + json.dump());
  }
  return static_cast<Enum>(found - names.begin());
}

Json named_json(const std::vector<NamedValue>& all) {
  Json object = Json::object();
  for (const NamedValue& each : all) {
    object[each.path] = each.is_list ? vector_json(each.value) : number_json(each.value[0]);
  }
  return object;
}

std::vector<NamedValue> read_named(const Json& object) {
  std::vector<NamedValue> all;
  for (const auto& item : object.items()) {
    const bool is_list = item.value().is_array();
    const Json row = is_list ? item.value() : Json::array({item.value()});
    all.push_back({item.key(), read_matrix(Json::array({row})).transpose(), is_list});
  }
  return all;
}

/// Each hyperparameter has [lower, upper], or a list of such pairs.
Json intervals_json(const Summary& summary) {
  Json object = Json::object();
  for (std::size_t k = 0; k < summary.hyperparameter_lower.size(); ++k) {
    const NamedValue& lower = summary.hyperparameter_lower[k];
    Matrix ends(lower.value.size(), 2);
    ends << lower.value, summary.hyperparameter_upper.at(k).value;
    object[lower.path] = lower.is_list ? matrix_json(ends) : matrix_json(ends)[0];
  }
  return object;
}

void read_intervals(const Json& object, Summary& summary) {
  for (const auto& item : object.items()) {
    const bool is_list = item.value().at(0).is_array();
    const Matrix ends = read_matrix(is_list ? item.value() : Json::array({item.value()}));
    if (ends.cols() != 2) {
      throw std::invalid_argument("an interval does not have two ends");
    }
    summary.hyperparameter_lower.push_back({item.key(), ends.col(0), is_list});
    summary.hyperparameter_upper.push_back({item.key(), ends.col(1), is_list});
  }
}

Json evidence_json(const std::optional<Evidence>& evidence) {
  if (!evidence) {
    return nullptr;
  }
  return {{"value", number_json(evidence->value)},
          {"kind", name_of(evidence->kind)},
          {"std_error", optional_json(evidence->std_error)}};
}

std::optional<Evidence> read_evidence(const Json& json) {
  if (json.is_null()) {
    return std::nullopt;
  }
  return Evidence{read_number(json.at("value")),
                  read_name<Evidence::Kind>(json.at("kind"), kEvidenceKindNames),
                  read_optional(json.at("std_error"))};
}

Json grid_prediction_json(const GridPrediction& grid) {
  Json json{{"names", grid.names},
            {"train", matrix_json(grid.train)},
            {"axes", matrix_json(grid.axes)},
            {"prediction", prediction_json(grid.prediction)},
            {"draws", matrix_json(grid.draws)},
            {"prior_draws", matrix_json(grid.prior_draws)},
            {"obstacle", grid.why_empty}};
  for (const auto& [name, array] : grid.view) {
    json["view"][name] = matrix_json(array);
  }
  return json;
}

GridPrediction read_grid_prediction(const Json& json) {
  GridPrediction grid{json.at("names"),
                      read_matrix(json.at("train")),
                      read_matrix(json.at("axes")),
                      read_prediction(json.at("prediction")),
                      read_matrix(json.at("draws")),
                      read_matrix(json.at("prior_draws")),
                      json.at("obstacle")};
  const Json view = json.value("view", Json::object());
  for (const auto& item : view.items()) {
    grid.view[item.key()] = read_matrix(item.value());
  }
  return grid;
}

}  // namespace

Json large_object(std::size_t keys) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(keys);
  return object;
}

Json number_json(double number) {
  return std::isfinite(number) ? Json(number) : Json(fmt::format("{}", number));
}

Json optional_json(const std::optional<double>& number) {
  return number ? number_json(*number) : Json();
}

Json matrix_json(const Matrix& matrix) {
  Json::array_t rows;
  rows.reserve(matrix.rows());
  for (Index i = 0; i < matrix.rows(); ++i) {
    Json::array_t row(matrix.cols());
    for (Index j = 0; j < matrix.cols(); ++j) {
      row[j] = number_json(matrix(i, j));
    }
    rows.emplace_back(std::move(row));
  }
  return rows;
}

Json target_extras_json(const Targets& targets) {
  Json json = Json::object();
  if (targets.stated_kind) {
    json["kind"] = kTargetKindNames.at(static_cast<std::size_t>(*targets.stated_kind));
  }
  for (const auto& [name, member] : kTargetVectors) {
    if ((targets.*member).size() > 0) {
      json[name] = vector_json(targets.*member);
    }
  }
  if (!targets.groups.empty()) {
    json["groups"] = targets.groups;
  }
  return json;
}

void read_target_extras(const Json& json, Targets& targets) {
  if (json.contains("kind")) {
    targets.stated_kind = read_name<TargetKind>(json.at("kind"), kTargetKindNames);
  }
  for (const auto& [name, member] : kTargetVectors) {
    if (json.contains(name)) {
      targets.*member = read_matrix(Json::array({json.at(name)})).transpose();
    }
  }
  std::ranges::transform(json.value("groups", Json::array()), std::back_inserter(targets.groups),
                         read_integer<Index>);
}

Json prediction_json(const Prediction& prediction) {
  Json object = large_object();
  for (const PredictionField& field : kPredictionFields) {
    if ((prediction.*field.member).size() > 0) {
      object[field.name] = matrix_json(prediction.*field.member);
    }
  }
  return object;
}

Prediction read_prediction(const Json& object) {
  Prediction prediction;
  for (const PredictionField& field : kPredictionFields) {
    if (object.contains(field.name)) {
      prediction.*field.member = read_matrix(object.at(field.name));
    }
  }
  return prediction;
}

Json summary_json(const Summary& summary) {
  Json json{{"status", name_of(summary.status)}};
  json["hyperparameters"] = named_json(summary.hyperparameters);
  if (!summary.hyperparameter_lower.empty()) {
    json["hyperparameter_intervals"] = intervals_json(summary);
  }
  json["log_evidence"] = evidence_json(summary.log_evidence);
  if (!summary.gradient.empty()) {
    json["log_evidence_gradient"] = named_json(summary.gradient);
  }
  if (!summary.gradient_std_error.empty()) {
    json["log_evidence_gradient_std_error"] = named_json(summary.gradient_std_error);
  }
  json["iterations"] = summary.iterations;
  json["diagnostics"] = Json::object();
  for (const auto& [name, value] : summary.diagnostics) {
    json["diagnostics"][name] = number_json(value);
  }
  if (!summary.tuning.empty()) {
    json["tuning"] = summary.tuning;
  }
  if (!summary.configuration.empty()) {
    json["choices"] = summary.choices;
    json["configuration"] = Json::parse(summary.configuration);
  }
  if (!summary.trace.empty()) {
    json["tuning_trace"] =
        vector_json(Eigen::Map<const Vector>(summary.trace.data(), std::ssize(summary.trace)));
  }
  for (const Table& table : summary.tables) {
    for (const auto& [name, value] : table.entries) {
      json["tables"][table.name][name] = number_json(value);
    }
  }
  return json;
}

Json outcome_json(const FitOutcome& outcome) {
  Json json = summary_json(outcome.summary);
  if (outcome.failed()) {
    json["error"] = outcome.error;
  }
  json["warnings"] = outcome.warnings;
  json["seconds"] = {{"fit", outcome.fit_seconds}, {"predict", outcome.predict_seconds}};
  if (outcome.tuning_seconds) {
    json["seconds"]["tuning"] = *outcome.tuning_seconds;
  }
  return json;
}

Json record_json(const Record& record, const Json& opening) {
  const Trial& trial = record.trial;
  Json json = large_object();
  json.update(opening);
  json.update(outcome_json(outcome_of(record)));
  json["form"] = trial.summary.form;
  json["classes"] = trial.train.classes;
  json["train_targets"] = matrix_json(trial.train.values);
  json["test_targets"] = matrix_json(trial.test.values);
  for (const auto& [name, targets] :
       {std::pair("train_extras", &trial.train), std::pair("test_extras", &trial.test)}) {
    if (Json extras = target_extras_json(*targets); !extras.empty()) {
      json[name] = std::move(extras);
    }
  }
  json["prediction"] = prediction_json(trial.prediction);
  if (record.tried_leave_one_out) {
    json["leave_one_out"] = trial.leave_one_out ? prediction_json(*trial.leave_one_out) : Json();
  }
  if (trial.truth.log_evidence || trial.truth.bayes_probabilities.size() > 0) {
    json["truth"] = {{"log_evidence", optional_json(trial.truth.log_evidence)},
                     {"probabilities", matrix_json(trial.truth.probabilities)},
                     {"bayes_probabilities", matrix_json(trial.truth.bayes_probabilities)}};
  }
  json["instructions"] = record.instructions;
  if (record.exceeded_limit > 0) {
    json["exceeded_time_limit"] = record.exceeded_limit;
  }
  for (const auto& [key, grid] : record.grids) {
    json["portraits"][key] = grid_prediction_json(grid);
  }
  return json;
}

Summary read_summary(const Json& json) {
  Summary summary{.status = read_name<Status>(json.at("status"), kStatusNames),
                  .log_evidence = read_evidence(json.at("log_evidence")),
                  .iterations = read_integer(json.at("iterations")),
                  .form = json.value("form", ""),
                  .hyperparameters = read_named(json.at("hyperparameters")),
                  .gradient = read_named(json.value("log_evidence_gradient", Json::object())),
                  .tuning = json.value("tuning", "")};
  summary.gradient_std_error =
      read_named(json.value("log_evidence_gradient_std_error", Json::object()));
  read_intervals(json.value("hyperparameter_intervals", Json::object()), summary);
  summary.choices = json.value("choices", std::vector<std::string>());
  summary.configuration = json.contains("configuration") ? json.at("configuration").dump() : "";
  for (const auto& item : json.at("diagnostics").items()) {
    summary.diagnostics[item.key()] = read_number(item.value());
  }
  const Json tables = json.value("tables", Json::object());
  for (const auto& table : tables.items()) {
    summary.tables.push_back({table.key()});
    for (const auto& item : table.value().items()) {
      summary.tables.back().entries.emplace_back(item.key(), read_number(item.value()));
    }
  }
  std::ranges::transform(json.value("tuning_trace", Json::array()),
                         std::back_inserter(summary.trace), read_number);
  return summary;
}

Record read_record(const Json& json) {
  const auto classes = json.at("classes").get<std::vector<std::string>>();
  Record record{.trial = {read_summary(json),
                          {read_matrix(json.at("train_targets")), classes},
                          {read_matrix(json.at("test_targets")), classes},
                          read_prediction(json.at("prediction"))},
                .warnings = json.at("warnings").get<std::vector<std::string>>(),
                .error = json.value("error", ""),
                .fit_seconds = json.at("seconds").at("fit").get<double>(),
                .predict_seconds = json.at("seconds").at("predict").get<double>(),
                .tuning_seconds = read_optional(json.at("seconds").value("tuning", Json()))};
  read_target_extras(json.value("train_extras", Json::object()), record.trial.train);
  read_target_extras(json.value("test_extras", Json::object()), record.trial.test);
  record.tried_leave_one_out = json.contains("leave_one_out");
  if (record.tried_leave_one_out && !json.at("leave_one_out").is_null()) {
    record.trial.leave_one_out = read_prediction(json.at("leave_one_out"));
  }
  if (const auto truth = json.find("truth"); truth != json.end()) {
    record.trial.truth = {read_optional(truth->at("log_evidence")),
                          read_matrix(truth->at("probabilities")),
                          read_matrix(truth->at("bayes_probabilities"))};
  }
  record.instructions = json.value("instructions", "");
  record.row_numbers = json.value("row_numbers", record.row_numbers);
  record.exceeded_limit = json.value("exceeded_time_limit", 0.0);
  if (const auto grids = json.find("portraits"); grids != json.end()) {
    for (const auto& item : grids->items()) {
      record.grids[item.key()] = read_grid_prediction(item.value());
    }
  }
  return record;
}

Json config_json(const Config& config) { return Json::parse(config.json()); }

Config read_config(const Json& json, const Location& where) {
  if (json.is_object()) {
    std::vector<Config::Entry> entries;
    for (const auto& item : json.items()) {
      entries.push_back({item.key(), read_config(item.value(), where), where});
    }
    return Config::map(std::move(entries), where);
  }
  if (json.is_array()) {
    std::vector<Config> items;
    for (const Json& item : json) {
      items.push_back(read_config(item, where));
    }
    return Config::list(std::move(items), where);
  }
  if (json.is_string()) {
    return Config::quoted(json, where);
  }
  return json.is_null() ? Config(where) : Config::plain(json.dump(), where);
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gpclab
