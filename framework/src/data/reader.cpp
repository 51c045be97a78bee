#include "data/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "data/column_choice.hpp"
#include "data/counts.hpp"
#include "data/identifiers.hpp"
#include "data/labels.hpp"
#include "data/roles.hpp"

namespace gpclab {
namespace {

using Role = Column::Role;

/// Drops or reports a first column of 1, 2, 3, ... Such a column reveals the class in a sorted
/// file, but it may also be a time.
void handle_row_counter(const ColumnReader& reader, std::vector<Column*>& features,
                        std::vector<std::string>& notices) {
  if (features.size() < 2 || reader.size() < 5 || !counts_up(features[0]->numbers)) {
    return;
  }
  const std::string& name = reader.name(*features[0]);
  const std::set<std::string> counters{"#",   "case", "idx", "index", "no",
                                       "no.", "nr",   "obs", "row"};
  if (name == "X" || counters.contains(lower_case(name))) {
    notices.push_back(left_out(name));
    features.erase(features.begin());
  } else {
    notices.push_back(fmt::format(
        "'{}' only counts the rows; unless it is a feature, use the option 'drop'", name));
  }
}

/// Returns whether the column is text. A column with any number in it is numeric, so that a typing
/// error never turns it into text.
bool holds_words(const Column& column) {
  const auto is_plain_word = [](const std::string& cell) {
    return !cell.empty() && !resembles_number(cell);
  };
  return std::ranges::all_of(column.numbers, [](double x) { return std::isnan(x); }) &&
         std::ranges::any_of(column.words, is_plain_word);
}

Targets take_targets(ColumnReader& reader, const ReadOptions& options, bool called_text,
                     const Location& file) {
  const std::vector<Column*> columns = reader.columns(Role::target);
  Column& first = *columns[0];
  if (options.task == Task::counts) {
    return {reader.take_numbers(columns), {}, TargetKind::counts};
  }
  if (options.task == Task::regression ||
      (options.task == Task::detect && options.classes.empty() &&
       (columns.size() > 1 || looks_real(first)))) {
    return {reader.take_numbers(columns)};
  }
  if (columns.size() > 1) {
    throw InputError(file, "class labels come from one column, not several");
  }
  const std::vector<std::string> classes = classes_of(reader, first, options, called_text);
  if (classes.size() < 2) {
    throw InputError(
        file, fmt::format("column '{}' has only the label '{}'; choose another with the option "
                          "'target' or, if there are more labels, declare them with 'classes'",
                          reader.name(first), classes.front()));
  }
  Targets targets = reader.labels(first, classes);
  if (options.task == Task::ordinal) {
    targets.stated_kind = TargetKind::ordered_classes;
  }
  return targets;
}

/// Returns whether the first column may hold the labels, as in many files of the UCI repository.
bool may_start_with_labels(const Dataset& data) {
  if (!data.targets.classes.empty() || data.inputs.dimension() < 2) {
    return false;
  }
  const Array first = data.inputs.features().col(0);
  return (first == first.round()).all() && first.maxCoeff() - first.minCoeff() < 10;
}

/// Settles a task that the roles imply. Throws InputError at options that contradict each other.
void settle_task(ReadOptions& options, const Location& file) {
  const ColumnRoles& roles = options.roles;
  if (options.task == Task::detect && (roles.trials || roles.exposure)) {
    options.task = Task::counts;
  }
  if (roles.trials && options.task != Task::counts) {
    throw InputError(file,
                     "with 'trials' the target counts successes, so the task must be 'counts'");
  }
  if (options.task == Task::counts && !options.classes.empty()) {
    throw InputError(file, "the target is read as counts, which have no 'classes'");
  }
  if (options.targets.size() > 1 && (roles.offset || roles.exposure || roles.trials)) {
    throw InputError(file, "an offset, an exposure or trials go with one target, not several");
  }
}

/// The positions of the columns that some options list.
struct ListedColumns {
  std::vector<Index> texts;
  std::vector<Index> dropped;

  [[nodiscard]] bool is_text(const Column& column) const {
    return std::ranges::count(texts, column.position) > 0;
  }
  [[nodiscard]] bool is_dropped(const Column& column) const {
    return std::ranges::count(dropped, column.position) > 0;
  }
};

void add_notice(std::optional<std::string> notice, std::vector<std::string>& notices) {
  if (notice) {
    notices.push_back(std::move(*notice));
  }
}

/// Decides which columns are features, and which of those are text or dates.
std::vector<Column*> settle_features(ColumnReader& reader, const ReadOptions& options,
                                     const ListedColumns& listed,
                                     std::vector<std::string>& notices) {
  const auto note_leak = [&](const Column& column) {
    if (!options.roles.groups) {
      add_notice(leak_notice(reader, column), notices);
    }
  };
  for (Column* column : reader.columns(Role::identifier)) {
    if (options.features.empty() && !listed.is_dropped(*column)) {
      notices.push_back(detect_dates(reader, *column).value_or(left_out(reader.name(*column))));
    }
    note_leak(*column);
    if (!column->is_date) {
      column->words = std::vector<std::string>();
    }
  }
  std::vector<Column*> features = reader.columns(Role::feature);
  if (options.features.empty()) {
    handle_row_counter(reader, features, notices);
  }
  for (Column* column : features) {
    const bool turns_to_text = !column->verbatim && holds_words(*column);
    column->verbatim = column->verbatim || turns_to_text;
    if (!column->is_date && !listed.is_text(*column)) {
      add_notice(detect_dates(reader, *column), notices);
      note_leak(*column);
    }
    if (turns_to_text && !column->is_date) {
      add_notice(look_alike_notice(reader, *column), notices);
    }
    // A column whose values recur may hold category codes.
    if (2 * column->number_spellings.values() <= reader.size()) {
      reader.note_merged_spellings(*column);
    }
  }
  return features;
}

/// Says where the guesses of the target and the task may be wrong.
void note_guesses(const Dataset& data, const ReadOptions& options, bool has_names,
                  std::vector<std::string>& notices) {
  if (options.targets.empty() && !has_names && may_start_with_labels(data)) {
    notices.emplace_back(
        "the last column is taken as the target; if the first holds the labels, set the option "
        "'target' to 1");
  }
  if (options.classes.empty() && looks_like_counts(data.targets, data.target_names[0])) {
    const bool are_classes = !data.targets.classes.empty();
    notices.push_back(fmt::format(
        "'{}' looks like counts, but {}; to model counts, use 'task: counts' (--task counts), or "
        "else 'task: {}'",
        data.target_names[0],
        are_classes ? "each value is taken as a class" : "it is taken as real values",
        are_classes ? "classification" : "regression"));
  }
}

}  // namespace

TrainingFile read_training_file(const std::filesystem::path& file, ReadOptions options) {
  settle_task(options, {file.string()});
  auto source = open_rows(file, {options.form});
  respell_names(*source, {});
  require_distinct_names(*source);
  const bool has_names = source->has_names;
  std::vector<std::string> notices;
  const std::set<Index> empty = empty_columns(*source, options);
  std::vector<Column> columns = choose_columns(*source, options, empty, notices);
  const Index last_used = std::ranges::max(columns, {}, &Column::position).position;
  const ListedColumns listed{positions_of(options.texts, *source),
                             positions_of(options.dropped, *source)};
  const bool called_text = listed.is_text(columns.back());
  ColumnReader reader(std::move(source), std::move(columns), options.missing, 0);
  reader.read_first();

  const std::vector<Column*> features = settle_features(reader, options, listed, notices);
  Dataset data{reader.take_inputs(features),
               take_targets(reader, options, called_text, {file.string()})};
  for (const Column* column : reader.columns(Role::target)) {
    data.target_names.push_back(reader.name(*column));
    if (options.classes.empty() && !column->verbatim) {
      add_notice(look_alike_notice(reader, *column), notices);
    }
  }
  if (options.task == Task::detect) {
    note_guesses(data, options, has_names, notices);
  }

  take_roles(reader, data.targets);
  std::vector<std::string> group_names;
  for (const Column* column : reader.columns(Role::groups)) {
    add_notice(look_alike_notice(reader, *column), notices);
    data.targets.groups = take_groups(reader, group_names, listed.is_text(*column));
  }
  const Vector factors = class_factors(options.class_weights, data.targets, reader.header());
  finish_weights(data.targets, factors, reader.header());

  Origin origin = reader.origin(std::move(notices));
  origin.class_weights = factors;
  origin.max_categories = options.max_categories;
  origin.group_names = std::move(group_names);
  // Trailing empty columns must not count in a match by position, since a file without names cannot
  // show them.
  for (Index k = std::ssize(origin.columns) - 1; k > last_used && empty.contains(k); --k) {
    origin.columns.pop_back();
  }
  data.origin = std::make_shared<const Origin>(std::move(origin));
  return {std::move(data), reader.columns(Role::target)[0]->number_spellings.without_conflict()};
}

Dataset read_dataset(const std::filesystem::path& file, const ReadOptions& options) {
  return read_training_file(file, options).data;
}

}  // namespace gpclab
