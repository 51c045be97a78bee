// Weka's attribute-relation files, dense or sparse.
#include <fmt/format.h>

#include <algorithm>

#include "data/csv.hpp"
#include "data/rows.hpp"

namespace gpclab {
namespace {

/// Up to a % that is not within quotes.
std::string_view without_comment(std::string_view line) {
  char quote = '\0';
  std::size_t k = 0;
  for (; k < line.size() && (line[k] != '%' || quote != '\0'); k += line[k] == '\\' ? 2 : 1) {
    if (quote == '\0' ? line[k] == '\'' || line[k] == '"' : line[k] == quote) {
      quote = quote == '\0' ? line[k] : '\0';
    }
  }
  return trim(line.substr(0, k));
}

class ArffRows final : public RowSource {
 public:
  explicit ArffRows(LineReader lines) : lines_(std::move(lines)) {
    header = {lines_.location().file};
    form = "ARFF";
    while (advance()) {
      std::string_view rest = trim(line_);
      const std::string keyword = lower_case(take_word(rest));
      if (keyword == "@data" && !names.empty()) {
        return;
      }
      if (keyword == "@attribute") {
        declare(rest);
      } else if (keyword != "@relation") {
        refuse(fmt::format("expected @attribute, or @data after some; found '{}'", keyword));
      }
    }
    refuse("the file ends before its @data");
  }

  bool next(Row& row) override {
    if (!advance()) {
      return false;
    }
    row.where = lines_.location();
    const std::string_view text = without_comment(line_);
    if (text.starts_with('{') && text.ends_with('}')) {
      fill_sparse(text.substr(1, text.size() - 2), row.cells);
    } else {
      split(text.substr(0, text.size() - (text.ends_with(',') ? 1 : 0)), row.cells);
    }
    if (row.cells.size() > names.size() && row.cells.back().starts_with('{')) {
      refuse("this row has a weight, and no method here takes one");
    }
    if (row.cells.size() != names.size()) {
      refuse(fmt::format("this row has {}, but the file declares {}",
                         counted(std::ssize(row.cells), "value"),
                         counted(std::ssize(names), "attribute")));
    }
    for (std::size_t k = 0; k < names.size(); ++k) {
      const std::string& cell = row.cells[k];
      if (!levels_[k].empty() && cell != "?" && std::ranges::count(levels_[k], cell) == 0) {
        refuse(fmt::format("column '{}': '{}' is not one of its declared values: {}", names[k],
                           cell, list_names(levels_[k])));
      }
      if (is_numeric_[k] && !is_missing(cell) && !parse_number(cell)) {
        refuse(fmt::format("column '{}': '{}' is not a finite number", names[k], cell));
      }
    }
    return true;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(lines_.location(), cause);
  }

  bool advance() {
    while (lines_.next(line_)) {
      if (const std::string_view text = trim(line_); !text.empty() && !text.starts_with('%')) {
        return true;
      }
    }
    return false;
  }

  void split(std::string_view text, std::vector<std::string>& cells) const {
    const char delimiter = text.find(',') == std::string_view::npos ? ' ' : ',';
    if (const char* const fault = split_row(text, {delimiter, true}, cells)) {
      refuse(fault);
    }
  }

  /// A word, or all that stands between quotes.
  std::string take_word(std::string_view& text) const {
    const char quote = text.starts_with('\'') || text.starts_with('"') ? text[0] : '\0';
    std::string word;
    std::size_t k = quote != '\0' ? 1 : 0;
    for (; k < text.size() &&
           (quote != '\0' ? text[k] != quote : text.find_first_of(" \t,{", k) != k);
         ++k) {
      word += text[k] == '\\' && k + 1 < text.size() ? text[++k] : text[k];
    }
    if (quote != '\0' && k++ == text.size()) {
      refuse("a quote opens here and is never closed");
    }
    text = trim(text.substr(k));
    return word;
  }

  void declare(std::string_view text) {
    const std::string name = names.emplace_back(take_word(text));
    std::vector<std::string>& levels = levels_.emplace_back();
    const std::string type = text.starts_with('{') ? "string" : lower_case(take_word(text));
    if (text.starts_with('{')) {
      split(trim(text.substr(1, text.rfind('}') - 1)), levels);
    }
    is_numeric_.push_back(type == "numeric" || type == "real" || type == "integer");
    if (type == "string" || type == "date") {
      nominal.push_back(name);
    } else if (!is_numeric_.back()) {
      refuse(fmt::format(
          "the attribute '{}' has the type '{}'; numeric, nominal, string and date are read", name,
          type));
    }
  }

  /// "index value, index value", where what is left out is 0 or the first declared value.
  void fill_sparse(std::string_view text, std::vector<std::string>& cells) const {
    cells.resize(names.size());
    std::ranges::transform(levels_, cells.begin(),
                           [](const auto& levels) { return levels.empty() ? "0" : levels[0]; });
    for (text = trim(text); !text.empty();
         text = trim(text.substr(text.starts_with(',') ? 1 : 0))) {
      const std::string word = take_word(text);
      const double index = parse_number(word).value_or(-1);
      if (index < 0 || index >= static_cast<double>(cells.size()) || index != std::trunc(index)) {
        refuse(fmt::format("'{}' is not the index of an attribute, from 0 to {}", word,
                           cells.size() - 1));
      }
      cells[static_cast<std::size_t>(index)] = take_word(text);
    }
  }

  LineReader lines_;
  std::string line_;
  // For each attribute.
  std::vector<std::vector<std::string>> levels_;
  std::vector<bool> is_numeric_;
};

}  // namespace

std::unique_ptr<RowSource> arff_rows(LineReader lines) {
  return std::make_unique<ArffRows>(std::move(lines));
}

}  // namespace gpclab
