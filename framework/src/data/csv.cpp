#include "data/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"

namespace gpclab {
namespace {

class Scanner {
 public:
  Scanner(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] long line() const { return line_; }

  /// Appends the next cell to `out`. True if its row has more.
  bool read_cell(std::string& out) {
    skip_spaces();
    if (take("\"")) {
      read_quoted(out);
    } else {
      out += trim(take_until(",\r\n"));
    }
    if (take(",")) {
      return true;
    }
    if (!take_line_end() && !done()) {
      throw InputError({file_, line_},
                       "text follows a closing quote; cells are separated by commas");
    }
    return false;
  }

 private:
  bool take(std::string_view token) {
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view run(rest_.begin(), std::ranges::find_first_of(rest_, stops));
    rest_.remove_prefix(run.size());
    return run;
  }

  bool take_line_end() {
    const bool found = take("\r\n") || take("\n") || take("\r");
    line_ += found ? 1 : 0;
    return found;
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
  }

  void read_quoted(std::string& out) {
    const Location opening{file_, line_};
    std::string cell;
    while (true) {
      cell += take_until("\"\r\n");
      if (take("\"\"")) {
        cell += '"';
      } else if (take("\"")) {
        break;
      } else if (take_line_end()) {
        cell += '\n';
      } else {
        throw InputError(opening, "a quote opens here and is never closed");
      }
    }
    out += trim(cell);
    skip_spaces();
  }

  std::string_view rest_;
  const std::string& file_;
  long line_ = 1;
};

}  // namespace

CsvTable::CsvTable(const std::filesystem::path& file, Header header) : file_(file.string()) {
  const std::string content = read_text(file);
  text_.reserve(content.size());
  for (Scanner scanner(content, file_); !scanner.done();) {
    const long line = scanner.line();
    const std::size_t first_cell = starts_.size() - 1;
    for (bool more = true; more;) {
      more = scanner.read_cell(text_);
      starts_.push_back(text_.size());
    }
    end_row(line, first_cell, header);
  }
  if (rows() < (header == Header::names ? 1 : 0)) {
    throw InputError({file_}, "the file has no rows of data");
  }
}

void CsvTable::end_row(long line, std::size_t first_cell, Header header) {
  const auto count = static_cast<Index>(starts_.size() - 1 - first_cell);
  if (starts_[first_cell] == text_.size()) {
    starts_.resize(first_cell + 1);
    return;
  }
  lines_.push_back(line);
  if (lines_.size() > 1) {
    if (count != columns()) {
      throw InputError({file_, line}, fmt::format("this row has {} cells, but the first has {}",
                                                  count, columns()));
    }
    return;
  }
  for (Index column = 0; column < count; ++column) {
    header_.push_back(text_.substr(starts_[column], starts_[column + 1] - starts_[column]));
  }
  if (header == Header::names) {
    check_names();
  }
}

void CsvTable::check_names() const {
  if (columns() == 1) {
    throw InputError(location(-1),
                     "the header has only one column; it must be the first row, and name the "
                     "features and the target, separated by commas");
  }
  // In a row of data, one cell may be a label.
  if (std::ranges::count_if(header_, [](const auto& name) { return !parse_number(name); }) <= 1) {
    throw InputError(
        location(-1),
        "this row holds numbers; the file must start with a header row that names the columns");
  }
  std::set<std::string_view> seen;
  for (const std::string& name : header_) {
    if (name.empty()) {
      throw InputError(location(-1),
                       fmt::format("column {} has no name; name it, or remove it if it is empty or "
                                   "only numbers the rows",
                                   seen.size() + 1));
    }
    if (!seen.insert(name).second) {
      throw InputError(location(-1), fmt::format("two columns are named '{}'", name));
    }
  }
}

InputError CsvTable::error(Index row, Index column, const std::string& cause) const {
  return {location(row), fmt::format("column '{}': {}", header_[column], cause)};
}

std::string csv_field(std::string_view text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
  std::string field = formula ? "'" : "";
  for (const char letter : text) {
    field.append(letter == '"' ? 2 : 1, letter);
  }
  return text.find_first_of(",\"\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

}  // namespace gpclab
