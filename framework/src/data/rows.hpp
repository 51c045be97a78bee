// Every kind of data file as a header and a stream of rows of text.
#pragma once

#include <set>

#include "base/lines.hpp"
#include "base/text.hpp"
#include "data/cells.hpp"
#include "data/spellings.hpp"
#include "gpclab/data/dataset.hpp"

namespace gpclab {

struct Row {
  std::vector<std::string> cells{};
  Location where{};
};

/// How often something has happened, and where first.
struct Tally {
  Index count = 0;
  long first_line = 0;
  void add(long line) { first_line = count++ == 0 ? line : first_line; }
};

class RowSource {
 public:
  virtual ~RowSource() = default;

  /// False at the end. Every row has a cell for each name.
  virtual bool next(Row& row) = 0;
  /// The remarks, and what has been passed over so far other than plain comments.
  [[nodiscard]] virtual std::vector<std::string> notices() const { return remarks; }
  /// Before any row is read: those of the columns in which every cell is empty.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): an override narrows its copy
  virtual std::set<Index> empty_among(std::set<Index> /*columns*/) { return {}; }

  /// An empty first name heads the names of the rows.
  std::vector<std::string> names;
  /// If false, the names are ours.
  bool has_names = true;
  /// The positions of the columns that the file itself declares to be categories or text.
  std::set<Index> nominal;
  /// Whether it is delimited text, such as csv_row writes.
  bool is_csv = false;
  Location header;
  /// Such as "tab-separated".
  std::string form;
  Decimals decimals;
  /// What was assumed in opening it.
  std::vector<std::string> remarks;
};

struct RowRequest {
  FileForm form{};
  /// The training file, if this one should be like it.
  const Origin* like = nullptr;
  /// Whether a first row of numbers alone is surely data.
  bool is_matrix = false;
  /// For a sparse file that is like a training file: the names of its features, then of its label.
  std::vector<std::string> sparse_names{};
  /// Whether a row of empty cells counts, if other rows follow it.
  bool keeps_empty_rows = false;
};

/// It tells the kind of file by its content.
std::unique_ptr<RowSource> open_rows(const std::filesystem::path& file, const RowRequest& request);

/// As R and pandas head the names of rows, or as in id, patient_id and PassengerId.
bool names_identifier(const std::string& name);
void respell_names(RowSource& source, const TextSpellings& spellings);
void require_distinct_names(const RowSource& source);

/// The number of columns that read_matrix_file would give, from the start of the file alone.
Index matrix_width(const std::filesystem::path& file);

// The kinds. The first of the lines is neither blank nor a comment.
std::unique_ptr<RowSource> arff_rows(LineReader lines);
std::unique_ptr<RowSource> libsvm_rows(LineReader lines, const std::vector<std::string>& names);
/// `comment` is the last one before the lines, without its mark. It may be the header.
std::unique_ptr<RowSource> delimited_rows(LineReader lines, const RowRequest& request,
                                          const std::string& comment);

/// Whether a line is any label and then pairs of the form index:value.
bool is_libsvm(std::string_view line);
/// Whether it starts with # or %, other than as a spreadsheet's #N/A or #DIV/0! does.
bool is_comment(std::string_view line);
inline bool is_blank_or_comment(std::string_view line) {
  return trim(line).empty() || is_comment(line);
}

}  // namespace gpclab
