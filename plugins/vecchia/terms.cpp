#include "terms.hpp"

#include <algorithm>

namespace gpclab::vecchia {
namespace {

// Each unit of rank costs one more solve for each system.
constexpr Index kMostRank = 128;

Matrix side_by_side(const Matrix& left, const Matrix& right) {
  Matrix both(right.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

Inputs first_rows(const Inputs& train) {
  return train.slice(0, std::min(train.size(), 4 * kMostRank));
}

/// Returns inputs that span a term on all the rows, if it has no distances and a low rank.
std::optional<InducingSet> pivots_of(const Prior& term, const Inputs& train) {
  const Inputs some = first_rows(train);
  Vector left_out;
  if (term.neighbour_coordinates(some).cols() > 0 ||
      (!term.root(some, kMostRank, left_out) && term.variance(some).maxCoeff() > 0)) {
    return std::nullopt;
  }
  const auto factor = term.root(train, kMostRank, left_out);
  if (!factor) {
    return std::nullopt;
  }
  return InducingSet(term, train.select(factor->pivots),
                     factor->root(factor->pivots, Eigen::seqN(0, factor->root.cols())));
}

}  // namespace

Terms::Terms(const Prior& prior, const Inputs& train) {
  for (Prior& term : prior.summands()) {
    if (auto pivots = pivots_of(term, train)) {
      low_rank.pivots.push_back(*std::move(pivots));
    } else {
      local.sizes.push_back(std::sqrt(term.variance(first_rows(train)).mean()));
      local.priors.push_back(std::move(term));
    }
  }
}

Matrix LocalTerms::cross(const Inputs& rows, const Inputs& columns) const {
  Matrix sum = priors[0].cross(rows, columns);
  for (const Prior& term : std::span(priors).subspan(1)) {
    sum += term.cross(rows, columns);
  }
  return sum;
}

Vector LocalTerms::variance(const Inputs& inputs) const {
  Vector sum = Vector::Zero(inputs.size());
  for (const Prior& term : priors) {
    sum += term.variance(inputs);
  }
  return sum;
}

Matrix LocalTerms::coordinates(const Inputs& inputs) const {
  Matrix all(inputs.size(), 0);
  for (std::size_t k = 0; k < priors.size(); ++k) {
    all =
        side_by_side(all, (sizes[k] > 0 ? sizes[k] : 1) * priors[k].neighbour_coordinates(inputs));
  }
  if (all.cols() == 0) {
    all = inputs.features();
  }
  return all.cols() > 0 ? all : Matrix(Matrix::Zero(inputs.size(), 1));
}

void LocalTerms::backpropagate(const Inputs& inputs, Matrix adjoint, Gradients gradients) const {
  PriorAdjoint whole;
  whole.crosses.push_back({inputs, inputs, std::move(adjoint)});
  for (const Prior& term : priors) {
    term.backpropagate(inputs, whole, gradients);
  }
}

Matrix LowRankTerms::features(const Inputs& inputs) const {
  Matrix all(inputs.size(), 0);
  for (const InducingSet& term : pivots) {
    all = side_by_side(all, term.features(inputs).transpose());
  }
  return all.transpose();
}

Vector LowRankTerms::variance_left(const Inputs& inputs, const Matrix& features) const {
  Vector left = -features.colwise().squaredNorm();
  for (const InducingSet& term : pivots) {
    left += term.prior().variance(inputs);
  }
  return left.cwiseMax(0);
}

Matrix LowRankTerms::gram_left(const Inputs& inputs, const Matrix& features) const {
  Matrix left = -product(features, Use::transposed, features, Use::plain);
  for (const InducingSet& term : pivots) {
    left += term.prior().cross(inputs, inputs);
  }
  return left;
}

void LowRankTerms::backpropagate(const Inputs& train, const Matrix& features, const Matrix& adjoint,
                                 Gradients gradients) const {
  for (Index first = 0; const InducingSet& term : pivots) {
    const Index rank = term.inputs().size();
    term.prior().backpropagate(
        train,
        term.adjoint(train, features.middleRows(first, rank), adjoint.middleRows(first, rank)),
        gradients);
    first += rank;
  }
}

}  // namespace gpclab::vecchia
