// Comma-separated text (RFC 4180), in and out.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "gpclab/base/error.hpp"
#include "gpclab/base/matrix.hpp"

namespace gpclab {

/// The cells of a file under its header row, without the quotes and spaces around them. Any kind of
/// line end is accepted, and empty rows are passed over.
class CsvTable {
 public:
  /// Whether the first row must be distinct names, with rows below it. Either way it is row -1.
  enum class Header { names, unchecked };

  explicit CsvTable(const std::filesystem::path& file, Header header = Header::names);

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] Index columns() const { return std::ssize(header_); }
  [[nodiscard]] Index rows() const { return std::ssize(lines_) - 1; }
  [[nodiscard]] std::string_view cell(Index row, Index column) const {
    const auto index = static_cast<std::size_t>((row + 1) * columns() + column);
    return std::string_view(text_).substr(starts_[index], starts_[index + 1] - starts_[index]);
  }

  [[nodiscard]] Location location(Index row) const { return {file_, lines_[row + 1]}; }
  /// An error at one cell.
  [[nodiscard]] InputError error(Index row, Index column, const std::string& cause) const;

 private:
  void end_row(long line, std::size_t first_cell, Header header);
  void check_names() const;

  std::string file_;
  std::string text_;                    // the cells, end to end
  std::vector<std::size_t> starts_{0};  // of each cell in text_, and of the end
  std::vector<long> lines_;             // of each row, the header first
  std::vector<std::string> header_;
};

/// `text` as one field. An apostrophe goes before text that a spreadsheet would take for a formula.
std::string csv_field(std::string_view text);

}  // namespace gpclab
