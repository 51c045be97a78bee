#include "model/categories.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "base/memory.hpp"
#include "gpclab/base/random.hpp"

namespace gpclab {

CategoryEncoding::CategoryEncoding(const std::map<std::string_view, double>& weights,
                                   Index max_categories)
    : indicators_(weights.size(), -1) {
  std::vector<double> totals;
  for (const auto& [name, weight] : weights) {
    categories_.emplace_back(name);
    totals.push_back(weight);
  }
  std::vector<Index> indicated(categories());
  std::iota(indicated.begin(), indicated.end(), 0);
  if (categories() == 2) {
    indicated = {1};
  } else if (categories() > std::max(max_categories, kCodedWidth)) {
    std::ranges::stable_sort(indicated, std::greater(), [&](Index k) { return totals[k]; });
    indicated.resize(kCommonest);
    std::ranges::sort(indicated);
    codes_.setZero(categories(), kCodeLength);
  }
  for (const Index k : indicated) {
    indicators_[k] = width();
    names_.push_back(categories_[k]);
  }
  for (Index k = 0; k < codes_.rows(); ++k) {
    RandomStream random = RandomStream().fork(categories_[k]);
    for (Index j = 0; j < kCodeLength && indicators_[k] < 0; ++j) {
      // Its expected square length is 1, which is that of an indicator.
      codes_(k, j) = (random.uniform() - 0.5) * std::sqrt(12.0 / kCodeLength);
    }
  }
  for (Index j = 0; j < codes_.cols(); ++j) {
    names_.push_back(fmt::format("(code {})", j + 1));
  }
}

std::vector<std::string> CategoryEncoding::encode(std::span<const std::string> cells,
                                                  MatrixSpan features) const {
  features.setZero();
  std::set<std::string_view> unknown;
  for (Index row = 0; row < std::ssize(cells); ++row) {
    const Index k = std::ranges::lower_bound(categories_, cells[row]) - categories_.begin();
    if (k == categories() || categories_[k] != cells[row]) {
      features.row(row).setConstant(std::numeric_limits<double>::quiet_NaN());
      unknown.insert(cells[row]);
    } else if (indicators_[k] >= 0) {
      features(row, indicators_[k]) = 1;
    } else if (has_codes()) {
      features.row(row).tail(kCodeLength) = codes_.row(k);
    }
  }
  unknown.erase("");
  return {unknown.begin(), unknown.end()};
}

std::optional<std::string> CategoryEncoding::notice(const std::string& column, Index rows) const {
  constexpr double kMuchMemory = 1e9;
  if (has_codes()) {
    return fmt::format(
        "the column '{}' has {} categories, so only the {} commonest get indicators, and the rest "
        "get random codes of {} numbers, from which a linear or sparse model learns less; raise "
        "the option 'max_categories' to give each an indicator",
        column, categories(), kCommonest, kCodeLength);
  }
  const double bytes = sizeof(double) * static_cast<double>(rows) * static_cast<double>(width());
  if (bytes < kMuchMemory || width() <= kCodedWidth) {
    return std::nullopt;
  }
  return fmt::format(
      "the indicators of the {} categories in the column '{}' take {}; the option 'max_categories' "
      "can encode it in {} features",
      categories(), column, bytes_text(bytes), kCodedWidth);
}

Index max_categories_of(const Dataset& train) {
  constexpr Index kMostNumbers = 1'000'000'000;
  return train.origin && train.origin->max_categories > 0
             ? train.origin->max_categories
             : std::max(kMostNumbers / std::max<Index>(train.size(), 1),
                        CategoryEncoding::kCodedWidth);
}

}  // namespace gpclab
