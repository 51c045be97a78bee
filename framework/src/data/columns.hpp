#pragma once

#include <algorithm>
#include <limits>

#include "data/rows.hpp"

namespace gpclab {

/// One column of a file, for the rows that are held.
struct Column {
  enum class Role { feature, target };

  Index position;
  Role role;
  /// Whether even numbers are taken as words.
  bool verbatim;
  /// Whether words such as NA are known values here, so that only ? and nothing are missing.
  bool literal = false;
  TextSpellings text_spellings{};
  NumberSpellings number_spellings{};
  /// NaN where a cell is a word or is missing.
  std::vector<double> numbers{};
  /// It stops after the last word, so a numeric column has none.
  std::vector<std::string> words{};

  [[nodiscard]] bool lacks(const std::string& cell) const {
    return literal ? cell.empty() || cell == "?" : is_missing(cell);
  }
  [[nodiscard]] bool is_word(std::size_t row) const {
    return row < words.size() && !words[row].empty();
  }
  /// The row's word, or its number in the shortest spelling.
  [[nodiscard]] std::string text(std::size_t row) const;
};

/// Whether any of these values would otherwise count as missing.
inline bool needs_literal(std::span<const std::string> values) {
  return std::ranges::any_of(
      values, [](const std::string& value) { return !value.empty() && is_missing(value); });
}

/// Gathers some columns of a file, a run of rows at a time, and turns them into inputs and targets.
class ColumnReader {
 public:
  /// The rows' identities count from `first_id`, and count the rows that are dropped too.
  ColumnReader(std::unique_ptr<RowSource> source, std::vector<Column> columns, Missing missing,
               Index first_id);

  /// Holds the next `count` rows, in place of the last. It holds a multiple of that many while the
  /// decimal mark is in doubt, since a later row may settle it. False if there are no more.
  bool read(Index count);
  /// The same for the first rows, or all. Throws InputError if there are none.
  void read_first(Index count = std::numeric_limits<Index>::max());

  [[nodiscard]] Index size() const { return std::ssize(ids_); }
  [[nodiscard]] const std::string& name(const Column& column) const {
    return source_->names[column.position];
  }
  [[nodiscard]] std::vector<Column*> columns(Column::Role role);

  /// These take the columns' storage, so that the data is never held twice.
  Matrix take_numbers(const std::vector<Column*>& columns);
  /// The columns that are verbatim become text.
  Inputs take_inputs(const std::vector<Column*>& columns);

  /// A label belongs to the class that is spelt like it, or else to the only one of its number.
  Targets labels(Column& column, const std::vector<std::string>& classes);

  /// Throws at the column's first word, if it has one.
  void require_numbers(const Column& column) const;
  [[nodiscard]] InputError error(Index row, const Column& column, const std::string& cause) const;

  /// Adds a notice if two spellings in the column were read as one number.
  void note_merged_spellings(const Column& column);

  /// As far as the file has been read. Each notice names the file.
  [[nodiscard]] Origin origin(std::vector<std::string> notices = {}) const;

 private:
  /// Whether the row is kept.
  bool admit(const Row& row);
  /// Returns the bytes that the row's features take as text.
  std::size_t append(const Row& row);

  std::unique_ptr<RowSource> source_;
  std::vector<Column> columns_;
  Missing missing_;
  Index first_id_;
  // For each row that is held.
  std::vector<Index> ids_;
  std::vector<long> lines_;
  // Over the whole file.
  Index seen_ = 0;
  Tally dropped_;
  Tally imputed_;
  std::vector<std::string> remarks_;
};

}  // namespace gpclab
