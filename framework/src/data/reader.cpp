// From the cells of a table to inputs and labels.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "data/csv.hpp"
#include "gpclab/data/dataset.hpp"

namespace gpclab {
namespace {

bool is_number(std::string_view text) { return parse_number(text).has_value(); }

/// Stops at the first missing cell, in reading order.
void require_complete(const CsvTable& table) {
  constexpr std::array<std::string_view, 7> kMarks{"", "?", "na", "n/a", "#n/a", "nan", "null"};
  for (Index row = 0; row < table.rows(); ++row) {
    for (Index column = 0; column < table.columns(); ++column) {
      const std::string_view cell = table.cell(row, column);
      if (cell.size() <= 4 && std::ranges::find(kMarks, lower_case(cell)) != kMarks.end()) {
        throw table.error(row, column, fmt::format("the value is missing ('{}')", cell));
      }
    }
  }
}

Index column_named(const CsvTable& table, const std::string& name) {
  const auto found = std::ranges::find(table.header(), name);
  if (found == table.header().end()) {
    throw InputError(table.location(-1), unknown_name("column", name, table.header()));
  }
  return found - table.header().begin();
}

Index target_column(const CsvTable& table, const std::string& target) {
  const auto position = parse_number(target);
  if (!position || std::ranges::count(table.header(), target) > 0) {
    return column_named(table, target);
  }
  if (*position < 1 || *position > static_cast<double>(table.columns()) ||
      *position != std::trunc(*position)) {
    throw InputError(
        table.location(-1),
        fmt::format("there is no column {}; positions run from 1 to {}", target, table.columns()));
  }
  return static_cast<Index>(*position) - 1;
}

/// A column with any number in it is numeric, so that a typing error never turns it into text.
bool is_numeric(const CsvTable& table, Index column) {
  for (Index row = 0; row < table.rows(); ++row) {
    if (is_number(table.cell(row, column))) {
      return true;
    }
  }
  return false;
}

std::vector<std::string> cells(const CsvTable& table, Index column) {
  std::vector<std::string> all;
  for (Index row = 0; row < table.rows(); ++row) {
    all.emplace_back(table.cell(row, column));
  }
  return all;
}

Matrix read_numbers(const CsvTable& table, const std::vector<std::string>& names) {
  Matrix values(table.rows(), std::ssize(names));
  for (Index j = 0; j < values.cols(); ++j) {
    const Index column = column_named(table, names[j]);
    for (Index row = 0; row < table.rows(); ++row) {
      const auto number = parse_number(table.cell(row, column));
      if (!number) {
        throw table.error(
            row, column,
            fmt::format("'{}' is not a finite number{}", table.cell(row, column),
                        table.cell(row, column).find_first_of(" ;{") != std::string_view::npos
                            ? "; if the column holds sets, declare it as 'text'"
                            : ""));
      }
      values(row, j) = *number;
    }
  }
  return values;
}

Inputs read_inputs(const CsvTable& table, const std::vector<std::string>& features,
                   const std::vector<std::string>& texts, Index first_id) {
  Inputs::Columns columns{
      read_numbers(table, features), features, {}, std::vector<Index>(table.rows())};
  std::iota(columns.ids.begin(), columns.ids.end(), first_id);
  for (const std::string& name : texts) {
    columns.texts.push_back({name, cells(table, column_named(table, name))});
  }
  return Inputs(std::move(columns));
}

/// One spelling for each label: 1, +1 and 1.0 are the same class.
std::string spelling(std::string_view label) {
  const auto number = parse_number(label);
  return number ? fmt::format("{}", *number + 0.0) : std::string(label);  // -0 + 0 is 0
}

std::vector<std::string> sorted_classes(std::vector<std::string> labels) {
  std::ranges::transform(labels, labels.begin(), spelling);
  std::ranges::sort(labels);
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  if (std::ranges::all_of(labels, is_number)) {
    std::ranges::sort(labels, {}, [](const std::string& label) { return *parse_number(label); });
  }
  return labels;
}

Targets read_labels(const CsvTable& table, Index column, const std::vector<std::string>& classes) {
  std::map<std::string, Index> positions;
  for (const std::string& name : classes) {
    positions.emplace(name, std::ssize(positions));
  }
  std::map<std::string, std::string> by_lower_case;
  Targets targets{Matrix(table.rows(), 1), classes};
  for (Index row = 0; row < table.rows(); ++row) {
    const std::string label = spelling(table.cell(row, column));
    const auto position = positions.find(label);
    if (position == positions.end()) {
      throw table.error(row, column,
                        fmt::format("the label '{}' is not one of the known labels: {}", label,
                                    list_names(classes)));
    }
    const std::string& first = by_lower_case.emplace(lower_case(label), label).first->second;
    if (first != label) {
      throw table.error(
          row, column,
          fmt::format("the labels '{}' and '{}' differ only in case; spell them alike", first,
                      label));
    }
    targets.values(row, 0) = static_cast<double>(position->second);
  }
  return targets;
}

/// Labels are few, or whole numbers that recur. A cell such as "(2.5)" counts as a number here, so
/// that it gets an error and does not turn the column into classes.
bool looks_real(const CsvTable& table, Index column) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  std::set<std::string> values;
  Index numbers = 0;
  for (Index row = 0; row < table.rows(); ++row) {
    const std::string_view cell = table.cell(row, column);
    if (is_number(cell) || (cell.find_first_of("0123456789") != std::string_view::npos &&
                            std::ranges::none_of(cell, is_letter))) {
      values.insert(spelling(cell));
      ++numbers;
    }
  }
  const bool whole = std::ranges::none_of(values, [](const std::string& text) {
    const auto number = parse_number(text);
    return number ? *number != std::trunc(*number) : text.find('.') != std::string::npos;
  });
  return 2 * numbers > table.rows() &&
         std::ssize(values) > (whole ? std::clamp<Index>(table.rows() / 2, 10, 30) : 2);
}

}  // namespace

Dataset read_dataset(const std::filesystem::path& file, const ReadOptions& options) {
  const CsvTable table(file);
  require_complete(table);
  std::vector<std::string> targets;
  for (const std::string& target : options.targets) {
    targets.push_back(table.header()[target_column(table, target)]);
  }
  if (targets.empty()) {
    targets.push_back(table.header().back());
  }
  for (const std::string& name : options.texts) {
    column_named(table, name);
  }
  std::vector<std::string> features;
  std::vector<std::string> texts;
  for (Index column = 0; const std::string& name : table.header()) {
    const bool numeric =
        is_numeric(table, column++) && std::ranges::count(options.texts, name) == 0;
    if (std::ranges::count(targets, name) == 0) {
      (numeric ? features : texts).push_back(name);
    }
  }
  Inputs inputs = read_inputs(table, features, texts, 0);
  const Index target = column_named(table, targets[0]);
  if (options.task == Task::regression ||
      (options.task == Task::detect && options.classes.empty() &&
       (targets.size() > 1 || looks_real(table, target)))) {
    return {std::move(inputs), {read_numbers(table, targets)}, targets};
  }
  if (targets.size() > 1) {
    throw InputError({file.string()}, "class labels come from one column, not several");
  }
  const auto classes =
      sorted_classes(options.classes.empty() ? cells(table, target) : options.classes);
  if (classes.size() < 2) {
    throw InputError({file.string()},
                     fmt::format("column '{}' has only the label '{}'; if there are more, declare "
                                 "them as 'classes'",
                                 targets[0], classes.front()));
  }
  return {std::move(inputs), read_labels(table, target, classes), targets};
}

Dataset read_test_set(const std::filesystem::path& file, const Dataset& train) {
  const CsvTable table(file);
  require_complete(table);
  return {
      read_inputs(table, train.inputs.feature_names(), train.inputs.text_names(), train.size()),
      train.targets.classes.empty()
          ? Targets{read_numbers(table, train.target_names)}
          : read_labels(table, column_named(table, train.target_names[0]), train.targets.classes),
      train.target_names};
}

}  // namespace gpclab
