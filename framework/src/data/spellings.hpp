// One value may be spelt in several ways, and several values may be spelt like one number.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gpclab {

/// Gives each cell of a text column, or each name in a header, the spelling that it is compared in.
class TextSpellings {
 public:
  /// The spelling is Unicode's form C.
  TextSpellings() = default;
  /// A cell takes the spelling that its value has in `training`. If that text is `as_typed`, a cell
  /// that is in it letter for letter stays as it is.
  TextSpellings(std::span<const std::string> training, bool as_typed);

  /// In a cell of CSV, the apostrophe that keeps a formula from running is not part of the value.
  [[nodiscard]] std::string operator()(const std::string& cell, bool is_csv) const;

 private:
  enum class Form { composed, decomposed, mixed };

  /// It is empty if the training text needs no special care.
  std::map<std::string, std::string> known_;
  bool as_typed_ = false;
  /// New strings take the form of the training text, so that they share substrings with it.
  Form form_ = Form::composed;
};

/// One spelling for each number: 1, +1 and 1.0 become "1". Other text stays as it is.
std::string shortest_spelling(std::string_view text);

/// Whether two of the texts are different spellings of one number.
bool spell_a_number_twice(std::span<const std::string> texts);

/// Finds the first number that a column spells in two ways, as 007 and 7, or 1.1 and 1.10.
class NumberSpellings {
 public:
  struct Clash {
    std::string first;
    std::string second;
    long line;
  };

  /// It finds nothing.
  NumberSpellings() = default;
  /// Any two spellings of a label clash.
  static NumberSpellings of_labels() { return {10'000, false}; }
  /// A feature may be a code if it has few values, and if zeros alone tell two of them apart.
  static NumberSpellings of_feature() { return {30, true}; }

  void add(double number, const std::string& cell, long line);
  /// The spellings so far, with which to go on in another file.
  [[nodiscard]] NumberSpellings without_clash() const;

  [[nodiscard]] const std::optional<Clash>& clash() const { return clash_; }
  [[nodiscard]] long values() const { return std::ssize(first_); }

 private:
  NumberSpellings(std::size_t most, bool zeros_only) : most_(most), zeros_only_(zeros_only) {}

  /// A column with more values than this holds quantities, and is no longer watched.
  std::size_t most_ = 0;
  bool zeros_only_ = false;
  std::map<double, std::string> first_;
  std::optional<Clash> clash_;
};

}  // namespace gpclab
