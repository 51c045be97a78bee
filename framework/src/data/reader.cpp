// From the cells of a table to inputs and labels.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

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
  if (target.empty()) {
    return table.columns() - 1;
  }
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

Inputs read_inputs(const CsvTable& table, const std::vector<std::string>& features,
                   const std::vector<std::string>& texts, Index first_id) {
  Inputs::Columns columns{
      Matrix(table.rows(), std::ssize(features)), features, {}, std::vector<Index>(table.rows())};
  std::iota(columns.ids.begin(), columns.ids.end(), first_id);
  for (Index j = 0; j < std::ssize(features); ++j) {
    const Index column = column_named(table, features[j]);
    for (Index row = 0; row < table.rows(); ++row) {
      const auto number = parse_number(table.cell(row, column));
      if (!number) {
        throw table.error(row, column,
                          fmt::format("'{}' is not a finite number", table.cell(row, column)));
      }
      columns.features(row, j) = *number;
    }
  }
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

}  // namespace

Dataset read_dataset(const std::filesystem::path& file, const ReadOptions& options) {
  const CsvTable table(file);
  require_complete(table);
  const Index target = target_column(table, options.target);
  std::vector<std::string> features;
  std::vector<std::string> texts;
  for (Index column = 0; column < table.columns(); ++column) {
    if (column != target) {
      (is_numeric(table, column) ? features : texts).push_back(table.header()[column]);
    }
  }
  Inputs inputs = read_inputs(table, features, texts, 0);
  const auto classes =
      sorted_classes(options.classes.empty() ? cells(table, target) : options.classes);
  if (classes.size() < 2) {
    throw InputError({file.string()},
                     fmt::format("column '{}' has only the label '{}'; if there are more, declare "
                                 "them as 'classes'",
                                 table.header()[target], classes.front()));
  }
  return {std::move(inputs), read_labels(table, target, classes), table.header()[target]};
}

Dataset read_test_set(const std::filesystem::path& file, const Dataset& train) {
  const CsvTable table(file);
  require_complete(table);
  return {read_inputs(table, train.inputs.feature_names(), train.inputs.text_names(), train.size()),
          read_labels(table, column_named(table, train.target_name), train.targets.classes),
          train.target_name};
}

}  // namespace gpclab
