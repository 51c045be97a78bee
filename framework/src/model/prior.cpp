#include "gpclab/model/prior.hpp"

#include <algorithm>

#include "gpclab/base/parallel.hpp"

namespace gpclab {
namespace {

constexpr Index kTile = 192;         // a kernel's few temporaries of this order stay in the cache
constexpr Index kDiagonalTile = 16;  // variances are read off small blocks on the diagonal

struct Tile {
  Index row, column, rows, columns;

  [[nodiscard]] auto of(auto& matrix) const { return matrix.block(row, column, rows, columns); }
};

enum class Cover { all, lower_triangle, diagonal };

std::vector<Tile> tiles(Index rows, Index columns, Cover cover) {
  const Index size = cover == Cover::diagonal ? kDiagonalTile : kTile;
  std::vector<Tile> all;
  for (Index column = 0; column < columns; column += size) {
    const Index end = cover == Cover::diagonal ? column + 1 : rows;
    for (Index row = cover == Cover::all ? 0 : column; row < end; row += size) {
      all.push_back({row, column, std::min(size, rows - row), std::min(size, columns - column)});
    }
  }
  return all;
}

/// Calls job(index, tile, its row inputs, its column inputs) for each tile, in parallel.
void for_each_tile(const std::vector<Tile>& all, const Inputs& rows, const Inputs& columns,
                   const auto& job) {
  parallel_for(std::ssize(all), [&](Index index) {
    const Tile& tile = all[index];
    job(index, tile, rows.slice(tile.row, tile.rows), columns.slice(tile.column, tile.columns));
  });
}

void require_finite(const MatrixView& values, const char* what) {
  if (!std::isfinite(values.sum())) {
    throw NumericalError(std::string("the ") + what +
                         " is not finite; check the scale of the features and hyperparameters");
  }
}

}  // namespace

Prior::Prior(std::shared_ptr<const Mean> mean, std::shared_ptr<const Kernel> kernel,
             Parameters values)
    : mean_(std::move(mean)), kernel_(std::move(kernel)) {
  if (values.size() != mean_->hyperparameters().size() + kernel_->hyperparameters().size()) {
    throw std::invalid_argument("a prior needs a value for each of its hyperparameters");
  }
  const auto split = values.begin() + std::ssize(mean_->hyperparameters());
  mean_values_.assign(values.begin(), split);
  kernel_values_.assign(split, values.end());
}

Parameters Prior::own_values() const {
  return Parameters(kernel_values_).subspan(first_value_, kernel_->hyperparameters().size());
}

std::vector<Prior> Prior::summands() const {
  std::vector<Prior> all;
  Prior term = *this;
  for (const auto& kernel : kernel_->summands()) {
    term.kernel_ = kernel;
    std::ranges::move(term.summands(), std::back_inserter(all));
    term.first_value_ += kernel->hyperparameters().size();
  }
  return all.empty() ? std::vector{*this} : all;
}

Matrix Prior::neighbour_coordinates(const Inputs& inputs) const {
  Matrix values = kernel_->neighbour_coordinates(own_values(), inputs);
  if (values.rows() != inputs.size()) {
    throw std::logic_error("the kernel must return a row of coordinates for each input");
  }
  require_finite(values, "kernel's distance");
  return values;
}

Matrix Prior::block(const Inputs& rows, const Inputs& columns) const {
  Matrix values = kernel_->evaluate({own_values(), rows, columns});
  if (values.rows() != rows.size() || values.cols() != columns.size()) {
    throw std::logic_error("the kernel returned a block of the wrong shape");
  }
  require_finite(values, "kernel");
  return values;
}

Vector Prior::mean(const Inputs& inputs) const {
  Vector values = mean_->evaluate(mean_values_, inputs);
  require_finite(values, "prior mean");
  return values;
}

Vector Prior::variance(const Inputs& inputs) const {
  Vector values(inputs.size());
  for_each_tile(tiles(inputs.size(), inputs.size(), Cover::diagonal), inputs, inputs,
                [&](Index, const Tile& tile, const Inputs& x, const Inputs& z) {
                  values.segment(tile.row, tile.rows) = block(x, z).diagonal();
                });
  return values;
}

Symmetric Prior::gram(const Inputs& inputs) const {
  Symmetric values{allocate(inputs.size(), inputs.size())};
  for_each_tile(tiles(inputs.size(), inputs.size(), Cover::lower_triangle), inputs, inputs,
                [&](Index, const Tile& tile, const Inputs& x, const Inputs& z) {
                  tile.of(values.lower) = block(x, z);
                });
  return values;
}

Matrix Prior::cross(const Inputs& rows, const Inputs& columns) const {
  if (std::max(rows.size(), columns.size()) <= kTile && rows.size() * columns.size() > 0) {
    return block(rows, columns);
  }
  Matrix values = allocate(rows.size(), columns.size());
  for_each_tile(tiles(rows.size(), columns.size(), Cover::all), rows, columns,
                [&](Index, const Tile& tile, const Inputs& x, const Inputs& z) {
                  tile.of(values) = block(x, z);
                });
  return values;
}

void Prior::backpropagate(const Inputs& train, const PriorAdjoint& adjoint,
                          Gradients gradients) const {
  // Each tile has its own sum, and the sums are added in order, whichever thread made them.
  const auto add = [&](const Inputs& rows, const Inputs& columns, Cover cover, const auto& part) {
    const auto all = tiles(rows.size(), columns.size(), cover);
    std::vector sums(all.size(), zeros_like(own_values()));
    for_each_tile(all, rows, columns,
                  [&](Index index, const Tile& tile, const Inputs& x, const Inputs& z) {
                    kernel_->backpropagate({own_values(), x, z}, part(tile), sums[index]);
                  });
    for (const auto& sum : sums) {
      for (std::size_t k = 0; k < sum.size(); ++k) {
        gradients[mean_values_.size() + first_value_ + k] += sum[k];
      }
    }
  };

  for (std::size_t k = 0; k < adjoint.gradient.size(); ++k) {
    gradients[k] += adjoint.gradient[k];
  }
  if (adjoint.mean.size() > 0) {
    mean_->backpropagate(mean_values_, train, adjoint.mean, gradients.first(mean_values_.size()));
  }
  if (adjoint.variance.size() > 0) {
    add(train, train, Cover::diagonal, [&](const Tile& tile) -> Matrix {
      return adjoint.variance.segment(tile.row, tile.rows).asDiagonal();
    });
  }
  for (const PriorAdjoint::Gram& gram : adjoint.grams) {
    add(gram.inputs, gram.inputs, Cover::lower_triangle, [&](const Tile& tile) -> Matrix {
      if (tile.row == tile.column) {
        return tile.of(gram.adjoint.lower).selfadjointView<Eigen::Lower>();
      }
      return 2 * tile.of(gram.adjoint.lower);  // it stands for its mirror image too
    });
  }
  for (const PriorAdjoint::Cross& cross : adjoint.crosses) {
    add(cross.rows, cross.columns, Cover::all,
        [&](const Tile& tile) { return tile.of(cross.adjoint); });
  }
}

std::vector<Vector> Prior::gradient(const Inputs& train, const PriorAdjoint& adjoint) const {
  std::vector<Vector> sum = zeros_like(mean_values_);
  std::ranges::move(zeros_like(kernel_values_), std::back_inserter(sum));
  backpropagate(train, adjoint, sum);
  return sum;
}

std::optional<Matrix> Prior::backpropagate_to_rows(const PriorAdjoint::Cross& cross,
                                                   Gradients gradients) const {
  const auto all = tiles(cross.rows.size(), cross.columns.size(), Cover::all);
  std::vector sums(all.size(), zeros_like(own_values()));
  std::vector<std::optional<Matrix>> parts(all.size());
  for_each_tile(all, cross.rows, cross.columns,
                [&](Index index, const Tile& tile, const Inputs& x, const Inputs& z) {
                  parts[index] = kernel_->backpropagate_to_rows(
                      {own_values(), x, z}, tile.of(cross.adjoint), sums[index]);
                });
  std::optional<Matrix> slopes = Matrix::Zero(cross.rows.size(), cross.rows.dimension());
  for (std::size_t index = 0; index < all.size(); ++index) {
    for (std::size_t k = 0; k < sums[index].size(); ++k) {
      gradients[mean_values_.size() + first_value_ + k] += sums[index][k];
    }
    if (const auto& part = parts[index]; part && slopes) {
      slopes->middleRows(all[index].row, all[index].rows) += *part;
    } else {
      slopes.reset();
    }
  }
  return slopes;
}

}  // namespace gpclab
