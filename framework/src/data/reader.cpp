// A training file: which columns are what, and whether the targets are classes.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "data/columns.hpp"

namespace gpclab {
namespace {

using Role = Column::Role;

std::vector<Index> positions_of(const std::vector<std::string>& columns, const RowSource& source) {
  const std::vector<std::string>& names = source.names;
  std::vector<Index> positions;
  for (const std::string& column : columns) {
    const auto number = parse_number(column);
    if (const auto found = std::ranges::find(names, column); found != names.end()) {
      positions.push_back(found - names.begin());
    } else if (!number) {
      throw InputError(source.header, unknown_name("column", column, names));
    } else if (*number < 1 || *number > static_cast<double>(names.size()) ||
               *number != std::trunc(*number)) {
      throw InputError(
          source.header,
          fmt::format("there is no column {}; positions run from 1 to {}", column, names.size()));
    } else {
      positions.push_back(static_cast<Index>(*number) - 1);
    }
  }
  return positions;
}

std::string left_out(const std::string& name) {
  return name.empty()
             ? "left out the first column, which names the rows"
             : fmt::format(
                   "left out the identifier '{}'; the option 'features' or 'target' can keep it",
                   name);
}

/// The features in the file's order, then the targets.
std::vector<Column> choose_columns(const RowSource& source, const ReadOptions& options,
                                   std::vector<std::string>& notices) {
  std::vector<Index> targets = positions_of(options.targets, source);
  const std::vector<Index> features = positions_of(options.features, source);
  const std::vector<Index> dropped = positions_of(options.dropped, source);
  const std::vector<Index> texts = positions_of(options.texts, source);
  const std::set nominal(source.nominal.begin(), source.nominal.end());
  const auto among = [](const std::vector<Index>& list, Index k) {
    return std::ranges::count(list, k) > 0;
  };
  const auto column = [&](Index k, Role role) {
    const bool real = role == Role::target && options.task == Task::regression;
    const bool declared = nominal.contains(source.names[k]);
    return Column{k, role, !real && (declared || among(texts, k)),
                  declared || (role == Role::target && needs_literal(options.classes))};
  };
  for (Index k = std::ssize(source.names) - 1; k >= 0 && targets.empty(); --k) {
    if (!among(dropped, k) &&
        (!names_identifier(source.names[k]) || lower_case(source.names[k]).starts_with("class"))) {
      targets.push_back(k);
    }
  }
  if (targets.empty() || source.names.size() == 1) {
    throw InputError(source.header,
                     "there must be columns for the features and the target; if they were not told "
                     "apart, set the option 'delimiter'");
  }

  std::vector<Column> columns;
  for (Index k = 0; k < std::ssize(source.names); ++k) {
    if (among(targets, k) &&
        (among(features, k) || among(dropped, k) || std::ranges::count(targets, k) > 1)) {
      throw InputError(
          source.header,
          fmt::format("'{}' is the target, so it can be listed for nothing else", source.names[k]));
    }
    if (among(targets, k) || among(dropped, k) || !(features.empty() || among(features, k))) {
      continue;
    }
    if (features.empty() && !among(texts, k) && names_identifier(source.names[k])) {
      notices.push_back(left_out(source.names[k]));
    } else {
      columns.push_back(column(k, Role::feature));
    }
  }
  for (const Index k : targets) {
    columns.push_back(column(k, Role::target));
  }
  return columns;
}

/// A first column of 1, 2, 3, ... gives the class away in a sorted file, but it may be a time.
void judge_counter(const ColumnReader& reader, std::vector<Column*>& features,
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

/// A column with any number in it is numeric, so that a typing error never turns it into text.
bool holds_words(const Column& column) {
  const auto is_plain_word = [](const std::string& cell) {
    return !cell.empty() && !resembles_number(cell);
  };
  return std::ranges::all_of(column.numbers, [](double x) { return std::isnan(x); }) &&
         std::ranges::any_of(column.words, is_plain_word);
}

/// The first row whose word differs from an earlier one only in case, or as 1.10 does from 1.1, and
/// that one.
std::optional<std::pair<Index, std::string>> change_of_case(const Column& column) {
  constexpr std::size_t kMostCategories = 1000;
  std::set<std::string_view> seen;
  std::map<std::string, std::string> by_lower_case;
  for (Index row = 0; row < std::ssize(column.words) && seen.size() < kMostCategories; ++row) {
    const std::string& word = column.words[row];
    if (seen.insert(word).second) {
      if (const auto [earlier, is_new] =
              by_lower_case.emplace(lower_case(ColumnReader::spelling(word)), word);
          !is_new) {
        return std::pair(row, earlier->second);
      }
    }
  }
  return std::nullopt;
}

/// Labels are few, or whole numbers that recur. A cell such as "(2.5)" counts as a number here, so
/// that it gets an error and does not turn the column into classes.
bool looks_real(const Column& column) {
  constexpr Index kMostClasses = 30;
  const Index rows = std::ssize(column.numbers);
  std::set<std::string> values;
  Index numbers = 0;
  bool whole = true;
  for (Index row = 0; row < rows; ++row) {
    const bool word = column.is_word(row);
    if (!word || resembles_number(column.words[row])) {
      ++numbers;
      whole = whole && (word ? column.words[row].find_first_of(".,") == std::string::npos
                             : column.numbers[row] == std::trunc(column.numbers[row]));
      if (std::ssize(values) <= kMostClasses) {
        values.insert(ColumnReader::label(column, row));
      }
    }
  }
  return !column.verbatim && 2 * numbers > rows &&
         std::ssize(values) > (whole ? std::clamp<Index>(rows / 2, 10, kMostClasses) : 2);
}

std::vector<std::string> sorted_classes(const std::set<std::string>& labels) {
  std::vector<std::string> classes(labels.begin(), labels.end());
  if (std::ranges::all_of(
          classes, [](const std::string& label) { return parse_number(label).has_value(); })) {
    std::ranges::sort(classes, {}, [](const std::string& label) { return *parse_number(label); });
  }
  return classes;
}

/// The labels that a column has, unless they look like a mistake.
std::set<std::string> labels_in(const ColumnReader& reader, const Column& column, Task task) {
  const Index words =
      std::ranges::count_if(column.words, [](const std::string& cell) { return !cell.empty(); });
  if (!column.verbatim && 2 * words < reader.size()) {
    reader.require_numbers(column);
  }
  if (const auto change = change_of_case(column)) {
    throw reader.error(
        change->first, column,
        fmt::format("the labels '{}' and '{}' differ only in case or form; spell them alike or, if "
                    "they are words, declare both with the option 'classes'",
                    change->second, column.words[change->first]));
  }
  std::set<std::string> labels;
  for (Index row = 0; row < reader.size(); ++row) {
    labels.insert(ColumnReader::label(column, row));
  }
  if (task == Task::detect && std::ssize(labels) > std::max<Index>(reader.size() / 2, 10)) {
    throw reader.error(0, column,
                       "most rows have a label of their own, so this is hardly the target; choose "
                       "that with the option 'target'");
  }
  return labels;
}

Targets take_targets(ColumnReader& reader, const ReadOptions& options, const Location& file) {
  const std::vector<Column*> columns = reader.columns(Role::target);
  const Column& first = *columns[0];
  if (options.task == Task::regression ||
      (options.task == Task::detect && options.classes.empty() &&
       (columns.size() > 1 || looks_real(first)))) {
    return {reader.take_numbers(columns)};
  }
  if (columns.size() > 1) {
    throw InputError(file, "class labels come from one column, not several");
  }
  std::set<std::string> labels;
  std::ranges::transform(options.classes, std::inserter(labels, labels.end()),
                         ColumnReader::spelling);
  const auto classes =
      sorted_classes(labels.empty() ? labels_in(reader, first, options.task) : labels);
  if (classes.size() < 2) {
    throw InputError(
        file, fmt::format("column '{}' has only the label '{}'; choose another with the option "
                          "'target' or, if there are more labels, declare them with 'classes'",
                          reader.name(first), classes.front()));
  }
  return reader.labels(first, classes);
}

/// As many files of the UCI repository do.
bool may_start_with_labels(const Dataset& data) {
  if (!data.targets.classes.empty() || data.inputs.dimension() < 2) {
    return false;
  }
  const Array first = data.inputs.features().col(0);
  return (first == first.round()).all() && first.maxCoeff() - first.minCoeff() < 10;
}

}  // namespace

Dataset read_dataset(const std::filesystem::path& file, const ReadOptions& options) {
  auto source = open_rows(file, {options.form});
  require_distinct_names(*source);
  const bool has_names = source->has_names;
  std::vector<std::string> notices;
  std::vector<Column> columns = choose_columns(*source, options, notices);
  ColumnReader reader(std::move(source), std::move(columns), options.missing, 0);
  reader.read_first();

  std::vector<Column*> features = reader.columns(Role::feature);
  if (options.features.empty()) {
    judge_counter(reader, features, notices);
  }
  for (Column* column : features) {
    if (!column->verbatim && holds_words(*column)) {
      column->verbatim = true;
      if (const auto change = change_of_case(*column)) {
        notices.push_back(fmt::format("in the column '{}', '{}' and '{}' count as different values",
                                      reader.name(*column), change->second,
                                      column->words[change->first]));
      }
    }
  }
  Dataset data{reader.take_inputs(features), take_targets(reader, options, {file.string()})};
  for (const Column* column : reader.columns(Role::target)) {
    data.target_names.push_back(reader.name(*column));
  }
  if (options.targets.empty() && options.task == Task::detect && !has_names &&
      may_start_with_labels(data)) {
    notices.emplace_back(
        "the last column is taken as the target; if the first holds the labels, set the option "
        "'target' to 1");
  }
  data.origin = std::make_shared<const Origin>(reader.origin(std::move(notices)));
  return data;
}

}  // namespace gpclab
