// The variables are halved recursively. When the first half is done, one matrix product adds its
// effect to the conditional means of the second, so nearly all of the n² operations a particle run
// at the speed of BLAS. Resampling reaches each half once, when the other is done, so a value is
// moved about log₂ n times instead of at every step.
#include "engine.hpp"

#include <algorithm>

#include "gpclab/numerics/linalg.hpp"

namespace gpclab::orthant {
namespace {

constexpr Index kRareCheckpoints = 64;  // variables

struct Engine {
  /// Columns [begin, end) hold the conditional means from all variables before `begin`.
  Ancestors sample(Index begin, Index end, bool keep_history) {
    if (end - begin == 1) {
      if (begin % kRareCheckpoints == 0) {
        context.checkpoint();
      }
      return stepper.advance(begin, values.col(begin));
    }
    const Index middle = (begin + end) / 2;
    const MatrixSpan first = values.middleCols(begin, middle - begin);
    MatrixSpan second = values.middleCols(middle, end - middle);

    Ancestors earlier = sample(begin, middle, true);
    if (begin > 0) {  // otherwise they are still zero
      follow(earlier, second);
    }
    if (first.cols() == 1) {
      second.noalias() += first.col(0) * root.col(begin).segment(middle, end - middle).transpose();
    } else {
      multiply(1, first, Use::plain, root.block(middle, begin, end - middle, middle - begin),
               Use::transposed, 1, second);
    }
    Ancestors later = sample(middle, end, keep_history);
    if (keep_history) {
      follow(later, first);
    }

    if (earlier.empty() || later.empty()) {
      return earlier.empty() ? later : earlier;
    }
    for (Index& parent : later) {
      parent = earlier[parent];
    }
    return later;
  }

  const Matrix& root;
  Matrix values;
  Stepper& stepper;
  const Context& context;
};

}  // namespace

void follow(const Ancestors& ancestors, MatrixSpan columns) {
  Vector before(std::ssize(ancestors));
  const Index* const parents = ancestors.data();
  for (Index j = 0; j < columns.cols() && !ancestors.empty(); ++j) {
    double* const column = columns.col(j).data();
    std::copy_n(column, before.size(), before.data());
#pragma GCC unroll 4
    for (Index k = 0; k < before.size(); ++k) {
      column[k] = before[parents[k]];
    }
  }
}

Matrix run_group(const Matrix& root, Index particles, Stepper& stepper, bool keep_history,
                 const Context& context) {
  Engine engine{root, allocate(particles, root.rows()), stepper, context};
  engine.values.setZero();
  engine.sample(0, root.rows(), keep_history);
  return std::move(engine.values);
}

}  // namespace gpclab::orthant
