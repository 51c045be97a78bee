// The columns of a table as its user knows them, before any is encoded or standardised.
#pragma once

#include <functional>

#include "gpclab/data/dataset.hpp"

namespace gpclab::explanation {

struct Feature {
  /// Text is a column of strings that hardly ever recur.
  enum class Kind { number, date, category, text };

  std::string name;
  Kind kind;
  /// Its position among the numeric features, or else among the text columns.
  Index position;

  [[nodiscard]] bool is_numeric() const { return kind == Kind::number || kind == Kind::date; }
  /// Writes one of a numeric feature's values for a reader.
  [[nodiscard]] std::string value_text(double value) const;
  [[nodiscard]] std::string cell_text(const Inputs& inputs, Index row) const;
};

std::vector<Feature> features_of(const Dataset& train);

/// A numeric feature's values in rising order, without missing cells and rows of weight 0.
std::vector<double> sorted_values(const Dataset& train, const Feature& feature);

/// The number of a feature's different values, up to 3.
Index variety(const Dataset& train, const Feature& feature);

/// The first `most` features that pass the test.
std::vector<Feature> leading(const std::vector<Feature>& features, std::size_t most,
                             const std::function<bool(const Feature&)>& test);

/// About 600 evenly spread training rows at most, which have weight and pass the test.
std::vector<Index> marked_rows(const Dataset& train, const std::function<bool(Index)>& test);

/// A copy of the inputs that can be changed.
Inputs::Columns columns_of(const Inputs& inputs);

/// Writes a number to four digits, but a large whole number in full.
std::string number_text(double value);
std::string percent_text(double share);
/// Shortens a name or a cell that would crowd out the rest of a sentence.
std::string brief(const std::string& text);

}  // namespace gpclab::explanation
