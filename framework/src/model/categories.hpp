// How the categories of one column become features.
#pragma once

#include <map>

#include "gpclab/data/dataset.hpp"

namespace gpclab {

/// Each category gets an indicator, but of two only the second does. If there are too many, only
/// the commonest get one. Each of the others then gets a code, which is a random point of a cube.
/// Such points lie at nearly equal distances from each other, as indicators do (Johnson and
/// Lindenstrauss 1984). A code follows from the category's name alone, and never from the targets.
class CategoryEncoding {
 public:
  static constexpr Index kCommonest = 16;
  static constexpr Index kCodeLength = 16;
  static constexpr Index kCodedWidth = kCommonest + kCodeLength;

  /// `weights` has the total weight of each category's rows.
  CategoryEncoding(const std::map<std::string_view, double>& weights, Index max_categories);

  [[nodiscard]] Index categories() const { return std::ssize(categories_); }
  [[nodiscard]] bool has_codes() const { return codes_.size() > 0; }
  [[nodiscard]] Index width() const { return std::ssize(names_); }
  /// What follows "column=" in the name of each feature.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// Writes a row of features for each cell. That of an unknown or empty cell is NaN. Returns the
  /// unknown values, sorted.
  [[nodiscard]] std::vector<std::string> encode(std::span<const std::string> cells,
                                                MatrixSpan features) const;

  /// Tells the user of any codes, or of indicators that take much memory for so many rows.
  [[nodiscard]] std::optional<std::string> notice(const std::string& column, Index rows) const;

 private:
  /// These are sorted.
  std::vector<std::string> categories_;
  /// The position of each category's indicator, or -1 if it has none.
  std::vector<Index> indicators_;
  /// This has a row for each category, or is empty.
  Matrix codes_;
  std::vector<std::string> names_;
};

/// The most categories that a column of these rows may have, and still give each an indicator. It
/// does not depend on the memory at hand, so a model is the same on every machine.
Index max_categories_of(const Dataset& train);

}  // namespace gpclab
