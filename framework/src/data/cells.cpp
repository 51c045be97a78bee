#include "data/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.hpp"

namespace gpclab {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view without_sign(std::string_view cell) {
  return cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
}

std::optional<double> parse_with_comma(std::string_view cell) {
  std::string dotted(cell);
  std::ranges::replace(dotted, ',', '.');
  return cell.find('.') == std::string_view::npos ? parse_number(dotted) : std::nullopt;
}

/// Whether a number's one mark stands where a separator of thousands would.
bool may_be_grouped(std::string_view number) {
  const std::string_view digits = without_sign(number);
  const std::size_t mark = digits.find_first_of(".,");
  return mark >= 1 && mark <= 3 && digits.size() == mark + 4 && digits.front() != '0' &&
         std::ranges::all_of(digits.substr(mark + 1), is_digit);
}

}  // namespace

bool is_missing(std::string_view cell) {
  // Not in any case, since Na is sodium and Nan a name.
  constexpr std::array<std::string_view, 15> kMarks{"?",    "NA",   "na",   "N/A",  "n/a",
                                                    "#N/A", "#NV",  "<NA>", "NaN",  "nan",
                                                    "NAN",  "-nan", "NULL", "Null", "null"};
  return cell.empty() || (cell.size() <= 4 && std::ranges::find(kMarks, cell) != kMarks.end());
}

std::optional<double> parse_infinity(std::string_view cell) {
  const std::string word = lower_case(without_sign(cell));
  if (word != "inf" && word != "infinity" && word != ".inf") {
    return std::nullopt;
  }
  return (cell.starts_with('-') ? -1 : 1) * std::numeric_limits<double>::infinity();
}

bool could_be_number(std::string_view cell) {
  return parse_number(cell) || parse_with_comma(cell) || parse_infinity(cell);
}

bool resembles_number(std::string_view cell) {
  const auto is_ornament = [](unsigned char c) {
    return c >= 0x80 ||
           std::string_view(" .,'()$%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const std::string_view body = without_sign(cell);
  const auto digits = std::ranges::count_if(body, is_digit);
  // Beyond ASCII there is room for a currency and a minus sign, but not for words.
  return could_be_number(cell) ||
         (digits > 0 &&
          std::ranges::count_if(body, [](unsigned char c) { return c >= 0xC0; }) <= 2 &&
          digits + std::ranges::count_if(body, is_ornament) == std::ssize(body));
}

bool counts_up(std::span<const double> numbers) {
  const auto jumps = [](double a, double b) { return b != a + 1; };
  return !numbers.empty() && (numbers[0] == 0 || numbers[0] == 1) &&
         std::ranges::adjacent_find(numbers, jumps) == numbers.end();
}

std::optional<double> Decimals::parse(std::string_view cell, const Location& where) {
  if (mark_) {
    return mark_ == '.' ? parse_number(cell) : parse_with_comma(cell);
  }
  const std::size_t at = cell.find_first_of(".,");
  const char mark = at == std::string_view::npos ? '\0' : cell[at];
  const auto number = mark == ',' ? parse_with_comma(cell) : parse_number(cell);
  if (!number || mark == '\0') {
    return number;
  }
  if (doubt_ && doubt_->cell.find(mark) == std::string::npos) {
    require_settled();
  }
  if (!may_be_grouped(cell) || (mark == '.' && !commas_usual_)) {
    mark_ = mark;
    doubt_.reset();
  } else if (!doubt_) {
    doubt_ = {std::string(cell), where};
  }
  return number;
}

void Decimals::require_settled() const {
  if (doubt_) {
    throw InputError(
        doubt_->where,
        fmt::format("'{}' may have a decimal mark or a separator of thousands; give the mark with "
                    "the option 'decimal', or save the file without separators",
                    doubt_->cell));
  }
}

}  // namespace gpclab
