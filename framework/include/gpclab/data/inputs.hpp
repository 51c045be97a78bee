// The inputs that kernels compare and that models predict at.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpclab/base/matrix.hpp"

namespace gpclab {

/// An ordered collection of inputs, immutable and cheap to copy. An input has a vector of numeric
/// features, any number of text fields (strings, or sets written as text), and an identity, by
/// which a precomputed matrix can be indexed. Each kernel uses the parts that it understands.
class Inputs {
 public:
  struct TextColumn {
    std::string name;
    std::vector<std::string> values;
  };

  struct Columns {
    /// This has a row for each input. It may have no columns.
    Matrix features{};
    /// If these are left empty, they become x1, x2 and so on.
    std::vector<std::string> feature_names{};
    std::vector<TextColumn> texts{};
    /// If these are left empty, they become 0, 1 and so on.
    std::vector<Index> ids{};
  };

  Inputs() : Inputs(Columns{}) {}
  explicit Inputs(Matrix features) : Inputs(Columns{.features = std::move(features)}) {}
  explicit Inputs(Columns columns);

  [[nodiscard]] Index size() const { return size_; }

  [[nodiscard]] Index dimension() const { return columns_->features.cols(); }
  [[nodiscard]] MatrixView features() const {
    // Without columns there is no storage to take an offset in.
    return columns_->features.middleRows(dimension() > 0 ? begin_ : 0, size_);
  }
  [[nodiscard]] const std::vector<std::string>& feature_names() const {
    return columns_->feature_names;
  }

  [[nodiscard]] std::vector<std::string> text_names() const;
  [[nodiscard]] std::span<const std::string> text(Index column) const {
    return std::span(columns_->texts.at(column).values).subspan(begin_, size_);
  }

  /// Each input's row in its data file, from 0. A test file continues its training file's count.
  [[nodiscard]] std::span<const Index> ids() const {
    return std::span(columns_->ids).subspan(begin_, size_);
  }

  /// A run of inputs, which shares this collection's storage.
  [[nodiscard]] Inputs slice(Index begin, Index count) const;
  [[nodiscard]] Inputs select(std::span<const Index> rows) const;
  /// These inputs and then the others, which have the same columns.
  [[nodiscard]] Inputs followed_by(const Inputs& others) const;
  /// The same inputs with other values for the same features.
  [[nodiscard]] Inputs with_features(Matrix features) const;

 private:
  [[nodiscard]] Inputs gather(std::span<const Index> rows, Matrix features) const;

  std::shared_ptr<const Columns> columns_;
  Index begin_ = 0;
  Index size_ = 0;
};

}  // namespace gpclab
