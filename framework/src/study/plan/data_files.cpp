#include "gpclab/study/data_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/text.hpp"
#include "data/cases.hpp"
#include "data/cells.hpp"
#include "data/csv.hpp"
#include "data/roles.hpp"

namespace gpclab {
namespace {

std::vector<std::string> words(const Config& resolved, const char* key) {
  std::vector<std::string> all;
  if (const Config* const value = resolved.find(key)) {
    std::ranges::transform(value->as_list(), std::back_inserter(all), &Config::text);
  }
  return all;
}

/// Looks up the meaning of an option's word, if the option is given.
template <class Meaning>
std::optional<Meaning> chosen(const Config& resolved, const char* key,
                              const std::map<std::string, Meaning>& meanings) {
  const Config* const value = resolved.find(key);
  return value != nullptr ? std::optional(meanings.at(value->text())) : std::nullopt;
}

std::optional<char> delimiter_of(const Config& resolved) {
  const Config* const value = resolved.find("delimiter");
  if (value != nullptr && value->text().size() == 1 && value->text() != "\"") {
    return value->text()[0];
  }
  const std::map<std::string, char> names{
      {"comma", ','}, {"semicolon", ';'}, {"space", ' '}, {"tab", '\t'}, {"\\t", '\t'}};
  if (value != nullptr && !names.contains(value->text())) {
    value->reject("one character, or comma, semicolon, tab or space");
  }
  return chosen(resolved, "delimiter", names);
}

/// One label is never enough, so a single text is taken for a list with commas.
std::vector<std::string> declared_classes(const Config& resolved) {
  const std::vector<std::string> labels = words(resolved, "classes");
  std::vector<std::string> parts;
  return labels.size() == 1 && split_row(labels[0], ',', parts) == nullptr ? parts : labels;
}

ColumnRoles roles_of(const Config& resolved) {
  ColumnRoles roles;
  for (const RoleField& field : kRoleFields) {
    if (const Config* const column = resolved.find(field.key)) {
      roles.*field.member = column->text();
    }
  }
  return roles;
}

ClassWeights class_weights_of(const Config& resolved) {
  const Config* const value = resolved.find("class_weights");
  if (value == nullptr || (value->is_scalar() && value->text() == "balanced")) {
    return {.balanced = value != nullptr};
  }
  if (!value->is_map()) {
    value->reject("'balanced', or a map from labels to numbers");
  }
  ClassWeights weights;
  for (const Config::Entry& entry : value->entries()) {
    if (entry.value.number() < 0) {
      entry.value.reject("a weight of at least 0");
    }
    weights.by_label.emplace_back(entry.key, entry.value.number());
  }
  return weights;
}

std::filesystem::path find_file(const Config& resolved, const char* key,
                                const std::filesystem::path& folder) {
  try {
    return find_data_file(resolved.at(key), folder);
  } catch (const InputError& error) {
    const Config* const command = resolved.find("fetch");
    throw InputError(command != nullptr
                         ? fmt::format("{}; get it with: {}", error.what(), command->text())
                         : error.what());
  }
}

}  // namespace

const Schema& data_file_schema() {
  static const Schema schema{
      .name = "dataset",
      .description = "Data to train and test on.",
      .options = {
          Option::text("file", "The name of the data file.").required(),
          Option::text("test", "A file of test rows. In a study, it replaces the split."),
          Option::text("fetch",
                       "The command that downloads the files. It is shown if they are missing."),
          Option::any("target",
                      "The column to predict, by default the last that has no other role. Numeric "
                      "targets may be several."),
          Option::choice("task",
                         "The task: classification, regression, counts or ordinal (classes with an "
                         "order). By default the target's values "
                         "decide between the first two.",
                         {"classification", "regression", "counts", "ordinal"}),
          Option::any("features",
                      "The columns to learn from. By default they are all but the identifiers."),
          Option::any("drop", "Columns to leave out of the features."),
          Option::any("text", "Columns to read as text, even if they hold numbers."),
          Option::any("dates",
                      "Columns of ISO 8601 dates to read as times, even if their values recur."),
          Option::integer("max_categories",
                          "A column with more categories than this is encoded in 32 features. By "
                          "default that happens where indicators would be over a billion numbers.")
              .at_least(32),
          Option::any("classes",
                      "All the class labels, for a file that lacks some of them. For an ordinal "
                      "task, list them from lowest to highest."),
          Option::text("weights",
                       "The column of weights. A row with the weight 2 counts as two rows."),
          Option::any("class_weights",
                      "A factor for the weights of each class, or 'balanced' to give all classes "
                      "the same total."),
          Option::text("offset", "A column that is added to the latent value."),
          Option::text("exposure",
                       "The column of the time or area behind each count. Its logarithm is added "
                       "to the latent value."),
          Option::text(
              "trials",
              "The column of the number of trials. The target is then the number of successes."),
          Option::text("groups", "A column whose equal values stay together in every split."),
          Option::choice("missing",
                         "What to do about a missing cell: error, drop (its row) or impute.",
                         {"error", "drop", "impute"}),
          Option::text(
              "delimiter",
              "What separates the cells: one character, or comma, semicolon, tab or space."),
          Option::choice("decimal", "The decimal mark: point or comma.",
                         {"point", "comma", ".", ","}),
          Option::flag("header", "Whether the first row names the columns: true or false."),
          Option::integer("skip", "The number of lines to pass over at the start of the file.")
              .at_least(0),
          Option::text("sheet",
                       "The sheet of a workbook, by name or by position from 1. By default it is "
                       "the first with a table."),
          Option::text("test_sheet", "The sheet of the test file, if it differs."),
          Option::any("variables",
                      "The arrays to read from a MATLAB file: the features, then the target."),
          Option::any("test_variables",
                      "The arrays to read from a MATLAB test file, if their names differ.")}};
  return schema;
}

Config resolve_data_file(const Config& written) {
  return Registry().resolve(
      data_file_schema(),
      written.is_scalar() ? Config::map({{"file", written}}, written.location()) : written);
}

ReadOptions read_options(const Config& description) {
  const Config resolved = resolve_data_file(description);
  const Config* const header = resolved.find("header");
  const Config* const skip = resolved.find("skip");
  const Config* const sheet = resolved.find("sheet");
  const Config* const max_categories = resolved.find("max_categories");
  return {
      .targets = words(resolved, "target"),
      .classes = declared_classes(resolved),
      .task = chosen<Task>(resolved, "task",
                           {{"classification", Task::classification},
                            {"regression", Task::regression},
                            {"counts", Task::counts},
                            {"ordinal", Task::ordinal}})
                  .value_or(Task::detect),
      .texts = words(resolved, "text"),
      .features = words(resolved, "features"),
      .dropped = words(resolved, "drop"),
      .missing =
          chosen<Missing>(
              resolved, "missing",
              {{"error", Missing::error}, {"drop", Missing::drop}, {"impute", Missing::impute}})
              .value_or(Missing::error),
      .form = {.delimiter = delimiter_of(resolved),
               .decimal = chosen<char>(resolved, "decimal",
                                       {{"point", '.'}, {".", '.'}, {"comma", ','}, {",", ','}}),
               .header = header != nullptr ? std::optional(header->flag()) : std::nullopt,
               .skip = skip != nullptr ? skip->integer() : 0,
               .variables = words(resolved, "variables"),
               .sheet = sheet != nullptr ? sheet->text() : ""},
      .roles = roles_of(resolved),
      .class_weights = class_weights_of(resolved),
      .dates = words(resolved, "dates"),
      .max_categories = max_categories != nullptr ? max_categories->integer() : 0};
}

Sample read_data_files(const Config& description, const std::filesystem::path& folder) {
  const Config resolved = resolve_data_file(description);
  ReadOptions options = read_options(resolved);
  const TrainingFile training = read_training_file(find_file(resolved, "file", folder), options);
  Sample sample{training.data};
  if (const Config* const sheet = resolved.find("test_sheet")) {
    options.form.sheet = sheet->text();
  }
  if (resolved.find("test_variables") != nullptr) {
    options.form.variables = words(resolved, "test_variables");
  }
  if (resolved.find("test") != nullptr) {
    sample.test = read_test_file(find_file(resolved, "test", folder), training, options.form);
  }
  return sample;
}

std::optional<Vector> parse_number_list(const std::string& text) {
  std::vector<double> numbers;
  std::istringstream items(text);
  for (std::string item; std::getline(items, item, ',');) {
    const auto infinity = parse_infinity(trim(item));
    const auto number = infinity ? infinity : parse_number(trim(item));
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  if (numbers.empty()) {
    return std::nullopt;
  }
  return Eigen::Map<Vector>(numbers.data(), std::ssize(numbers));
}

}  // namespace gpclab
