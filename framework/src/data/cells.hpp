// What the text of one cell means.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gpclab/base/error.hpp"

namespace gpclab {

/// Empty, or a mark such as NA or ?.
bool is_missing(std::string_view cell);

/// "inf" in any case, with or without a sign.
std::optional<double> parse_infinity(std::string_view cell);

/// With either decimal mark, or infinite.
bool could_be_number(std::string_view cell);

/// Digits among signs of grouping, currency or percent, as in "1,234.5", "(2.5)" or "12 %". Such a
/// cell is more likely a number that we cannot read than a category.
bool resembles_number(std::string_view cell);

/// Whether they are 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(std::span<const double> numbers);

/// Reads the numbers of one file. The first that can have only one decimal mark settles it for all.
class Decimals {
 public:
  /// Where commas are usual, "1.234" is as doubtful as "1,234" is everywhere.
  explicit Decimals(std::optional<char> mark = '.', bool commas_usual = false)
      : mark_(mark), commas_usual_(commas_usual) {}

  std::optional<double> parse(std::string_view cell, const Location& where);
  /// Throws InputError if a number that has been read may have meant thousands.
  void require_settled() const;
  [[nodiscard]] bool in_doubt() const { return doubt_.has_value(); }
  [[nodiscard]] bool are_commas() const { return mark_ == ','; }

 private:
  struct Doubt {
    std::string cell;
    Location where;
  };

  std::optional<char> mark_;
  bool commas_usual_;
  std::optional<Doubt> doubt_;
};

}  // namespace gpclab
