#include "gpclab/data/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace gpclab {
namespace {

std::vector<Index> count_up(Index count) {
  std::vector<Index> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

template <class Value>
std::vector<Value> pick(std::span<const Value> values, std::span<const Index> rows) {
  std::vector<Value> picked(rows.size());
  std::ranges::transform(rows, picked.begin(), [&](Index row) { return values[row]; });
  return picked;
}

}  // namespace

Inputs::Inputs(Columns columns) : size_(columns.features.rows()) {
  if (columns.ids.empty()) {
    columns.ids = count_up(size_);
  }
  if (columns.feature_names.empty()) {
    for (Index j = 0; j < columns.features.cols(); ++j) {
      columns.feature_names.push_back(fmt::format("x{}", j + 1));
    }
  }
  const auto fits = [&](const TextColumn& text) { return std::ssize(text.values) == size_; };
  if (std::ssize(columns.ids) != size_ || !std::ranges::all_of(columns.texts, fits) ||
      std::ssize(columns.feature_names) != columns.features.cols()) {
    throw std::invalid_argument("the columns of these inputs differ in length");
  }
  columns_ = std::make_shared<const Columns>(std::move(columns));
}

std::vector<std::string> Inputs::text_names() const {
  std::vector<std::string> names(columns_->texts.size());
  std::ranges::transform(columns_->texts, names.begin(), &TextColumn::name);
  return names;
}

Inputs Inputs::slice(Index begin, Index count) const {
  if (begin < 0 || count < 0 || begin + count > size_) {
    throw std::out_of_range("this slice reaches beyond its inputs");
  }
  Inputs part = *this;
  part.begin_ += begin;
  part.size_ = count;
  return part;
}

Inputs Inputs::select(std::span<const Index> rows) const {
  if (std::ranges::any_of(rows, [&](Index row) { return row < 0 || row >= size_; })) {
    throw std::out_of_range("a selected row is not among the inputs");
  }
  return gather(rows, features()(rows, Eigen::seqN(0, dimension())));
}

Inputs Inputs::followed_by(const Inputs& others) const {
  Columns both{Matrix(size_ + others.size(), dimension()), feature_names()};
  both.features.topRows(size_) = features();
  both.features.bottomRows(others.size()) = others.features();
  for (const std::string& name : text_names()) {
    both.texts.push_back({name, {}});
  }
  for (const Inputs* const part : {this, &others}) {
    std::ranges::copy(part->ids(), std::back_inserter(both.ids));
    for (Index column = 0; column < std::ssize(both.texts); ++column) {
      std::ranges::copy(part->text(column), std::back_inserter(both.texts[column].values));
    }
  }
  return Inputs(std::move(both));
}

Inputs Inputs::with_features(Matrix features) const {
  return gather(count_up(size_), std::move(features));
}

Inputs Inputs::gather(std::span<const Index> rows, Matrix features) const {
  Columns columns{std::move(features), feature_names(), {}, pick(ids(), rows)};
  for (Index column = 0; column < std::ssize(columns_->texts); ++column) {
    columns.texts.push_back({columns_->texts[column].name, pick(text(column), rows)});
  }
  return Inputs(std::move(columns));
}

}  // namespace gpclab
