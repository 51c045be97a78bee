// Parallel dense linear algebra. Every triangular operation halves its triangle recursively, which
// moves nearly all the work into matrix products. The products are cut into panels that run in
// parallel, with one BLAS call each.
#include "numerics/tiled.hpp"

#include <stdexcept>

#include "base/memory.hpp"
#include "gpclab/base/parallel.hpp"
#include "numerics/simd.hpp"

namespace gpclab {

/// Partitions a lower triangle as [first 0; below second], near its middle on a vector boundary.
template <class Ref>
struct Halves {
  explicit Halves(Ref& a)
      : cut((a.rows() / 2 + 15) / 16 * 16),
        first(a.topLeftCorner(cut, cut)),
        below(a.bottomLeftCorner(a.rows() - cut, cut)),
        second(a.bottomRightCorner(a.rows() - cut, a.rows() - cut)) {}

  Index cut;
  Ref first, below, second;
};

namespace {

// A panel is wide enough to repay BLAS for packing its operands.
constexpr Index kPanel = 256;
// Triangles up to this size go to BLAS whole.
constexpr Index kLeaf = 64;

void require(bool shapes_agree) {
  if (!shapes_agree) {
    throw std::invalid_argument("the shapes of the matrices do not agree");
  }
}

Use flipped(Use use) { return use == Use::plain ? Use::transposed : Use::plain; }

Index rows(const auto& a, Use use) { return use == Use::plain ? a.rows() : a.cols(); }

/// Returns how many rows of a product to compute at once. With only a few columns, packing would
/// cost more than the product, and BLAS skips it if the panel is small enough.
Index panel_for(Index columns) { return columns > 1 && columns <= 8 ? kLeaf : kPanel; }

/// Returns the block of A that holds the given rows of op(A).
template <class View>
View some_rows(const View& a, Use use, Index begin, Index count) {
  // An empty matrix has no storage to take an offset in.
  begin = a.size() > 0 ? begin : 0;
  return use == Use::plain ? a.block(begin, 0, count, a.cols())
                           : a.block(0, begin, a.rows(), count);
}

/// Returns a range of the rows (left) or columns (right) of B. These are what a triangle on that
/// side combines.
template <class Span>
Span combined(Side side, Span b, Index begin, Index count) {
  return side == Side::left ? b.block(begin, 0, count, b.cols())
                            : b.block(0, begin, b.rows(), count);
}

enum class Action { multiply, multiply_and_negate, solve };

template <class View, class Span>
void apply_serially(Action action, Side side, const View& lower, Use use, Span b) {
  using Blas = blas::Routines<typename Span::Scalar>;
  const typename Span::Scalar sign = action == Action::multiply ? 1 : -1;
  if (lower.rows() <= kLeaf || b.cols() == 1) {
    action == Action::solve ? Blas::trsm(side, lower, use, b)
                            : Blas::trmm(sign, side, lower, use, b);
    return;
  }
  // The off-diagonal block carries one half of B, the source, into the other, the target.
  const Halves l(lower);
  const Span head = combined(side, b, 0, l.cut);
  const Span tail = combined(side, b, l.cut, lower.rows() - l.cut);
  const bool forward = (side == Side::left) == (use == Use::plain);
  const Span& source = forward ? head : tail;
  const Span& target = forward ? tail : head;
  const auto carry = [&] {
    if (side == Side::left) {
      Blas::gemm(sign, l.below, use, source, Use::plain, 1, target);
    } else {
      Blas::gemm(sign, source, Use::plain, l.below, use, 1, target);
    }
  };
  if (action == Action::solve) {
    apply_serially(action, side, forward ? l.first : l.second, use, source);
    carry();
    apply_serially(action, side, forward ? l.second : l.first, use, target);
  } else {
    apply_serially(action, side, forward ? l.second : l.first, use, target);
    carry();
    apply_serially(action, side, forward ? l.first : l.second, use, source);
  }
}

template <class View, class Span>
void apply(Action action, Side side, const View& lower, Use use, Span b) {
  const bool left = side == Side::left;
  require(lower.rows() == lower.cols() && lower.rows() == (left ? b.rows() : b.cols()));
  parallel_blocks(left ? b.cols() : b.rows(), kPanel, [&](Index begin, Index count) {
    apply_serially(action, side, lower, use,
                   combined(left ? Side::right : Side::left, b, begin, count));
  });
}

}  // namespace

template <class Scalar>
MatrixOf<Scalar> Tiled<Scalar>::allocate(Index rows, Index columns) {
  MatrixOf<Scalar> matrix(rows, columns);
  prefer_huge_pages(matrix.data(), sizeof(Scalar) * matrix.size());
  return matrix;
}

template <class Scalar>
void Tiled<Scalar>::multiply(Scalar alpha, const View& a, Use use_a, const View& b, Use use_b,
                             Scalar beta, Span c) {
  require(rows(a, use_a) == c.rows() && rows(b, flipped(use_b)) == c.cols() &&
          rows(a, flipped(use_a)) == rows(b, use_b));
  if (c.cols() >= c.rows()) {
    parallel_blocks(c.cols(), kPanel, [&](Index begin, Index count) {
      Blas::gemm(alpha, a, use_a, some_rows(b, flipped(use_b), begin, count), use_b, beta,
                 c.middleCols(begin, count));
    });
  } else {
    parallel_blocks(c.rows(), panel_for(c.cols()), [&](Index begin, Index count) {
      Blas::gemm(alpha, some_rows(a, use_a, begin, count), use_a, b, use_b, beta,
                 c.middleRows(begin, count));
    });
  }
}

template <class Scalar>
void Tiled<Scalar>::rank_update(Scalar alpha, const View& a, Use use, Span c) {
  const Index n = c.rows();
  require(c.cols() == n && rows(a, use) == n);
  parallel_blocks(n, kPanel, [&](Index begin, Index count) {
    const Index end = begin + count;
    const View panel = some_rows(a, use, begin, count);
    Blas::syrk(alpha, panel, use, c.block(begin, begin, count, count));
    if (end < n) {
      Blas::gemm(alpha, some_rows(a, use, end, n - end), use, panel, flipped(use), 1,
                 c.block(end, begin, n - end, count));
    }
  });
}

template <class Scalar>
void Tiled<Scalar>::multiply_triangular(Side side, const View& lower, Use use, Span b) {
  apply(Action::multiply, side, lower, use, b);
}

template <class Scalar>
void Tiled<Scalar>::solve_triangular(Side side, const View& lower, Use use, Span b) {
  apply(Action::solve, side, lower, use, b);
}

template <class Scalar>
bool Tiled<Scalar>::factorize(Span a) {
  require(a.rows() == a.cols());
  if (a.rows() <= kLeaf) {
    return Blas::potrf(a);
  }
  const Halves l(a);
  if (!factorize(l.first)) {
    return false;
  }
  solve_triangular(Side::right, l.first, Use::transposed, l.below);
  rank_update(-1, l.below, Use::plain, l.second);
  return factorize(l.second);
}

template <class Scalar>
void Tiled<Scalar>::invert_triangular(Span lower) {
  require(lower.rows() == lower.cols());
  if (lower.rows() <= kLeaf) {
    Blas::trtri(lower);
    return;
  }
  Halves l(lower);
  parallel_for(2, [&](Index half) { invert_triangular(half == 0 ? l.first : l.second); });
  multiply_triangular(Side::right, l.first, Use::plain, l.below);
  apply<View>(Action::multiply_and_negate, Side::left, l.second, Use::plain, l.below);
}

template <class Scalar>
void Tiled<Scalar>::square_triangular(Span lower) {
  require(lower.rows() == lower.cols());
  if (lower.rows() <= kLeaf) {
    Blas::lauum(lower);
    return;
  }
  const Halves l(lower);
  square_triangular(l.first);
  rank_update(1, l.below, Use::transposed, l.first);
  multiply_triangular(Side::left, l.second, Use::transposed, l.below);
  square_triangular(l.second);
}

template <class Scalar>
MatrixOf<Scalar> Tiled<Scalar>::copy_lower(const View& a) {
  const Index n = a.rows();
  MatrixOf<Scalar> copy = allocate(n, n);
  parallel_blocks(n, kPanel, [&](Index begin, Index count) {
    for (Index j = begin; j < begin + count; ++j) {
      copy.col(j).tail(n - j) = a.col(j).tail(n - j);
    }
  });
  return copy;
}

template <class Scalar>
Vector Tiled<Scalar>::times_vector(const View& lower, const VectorView& x) {
  const Index n = lower.rows();
  require(x.size() == n);
  // A panel touches only its own rows and those below. Little is done outside the loop, so that the
  // other threads do not go to sleep between products.
  Matrix parts(n, block_count(n, kPanel));
  const auto part = [&](Index begin) { return parts.col(begin / kPanel).tail(n - begin); };
  parallel_blocks(n, kPanel, [&](Index begin, Index count) {
    simd::symmetric_panel(&lower.coeffRef(begin, begin), n - begin, count, lower.outerStride(),
                          x.data() + begin, part(begin).setZero().data());
  });
  Vector sum = Vector::Zero(n);
  for (Index begin = 0; begin < n; begin += kPanel) {
    sum.tail(n - begin) += part(begin);
  }
  return sum;
}

template <class Scalar>
MatrixOf<Scalar> Tiled<Scalar>::times(const View& lower, const View& x) {
  const Index n = lower.rows();
  require(x.rows() == n);
  MatrixOf<Scalar> result(n, x.cols());
  parallel_blocks(n, panel_for(x.cols()), [&](Index begin, Index count) {
    const Index end = begin + count;
    const Span own = result.middleRows(begin, count);
    Blas::symm(lower.block(begin, begin, count, count), x.middleRows(begin, count), own);
    Blas::gemm(1, lower.block(begin, 0, count, begin), Use::plain, x.topRows(begin), Use::plain, 1,
               own);
    Blas::gemm(1, lower.block(end, begin, n - end, count), Use::transposed, x.bottomRows(n - end),
               Use::plain, 1, own);
  });
  return result;
}

template <class Scalar>
void Tiled<Scalar>::add_outer_products(Span lower, const View& a, const VectorOf<Scalar>& weights) {
  const Index n = lower.rows();
  require(a.rows() == n && a.cols() == weights.size());
  parallel_blocks(n, kPanel, [&](Index begin, Index count) {
    const MatrixOf<Scalar> scaled = a.middleRows(begin, count) * weights.asDiagonal();
    const auto add = [&](Index row, Index rows, Index column, Index columns) {
      Blas::gemm(1, a.middleRows(row, rows), Use::plain, scaled.middleRows(column - begin, columns),
                 Use::transposed, 1, lower.block(row, column, rows, columns));
    };
    // Narrow strips cover the panel's triangle, and write only a little above the diagonal.
    const Index end = begin + count;
    for (Index strip = begin; strip < end; strip += kLeaf) {
      add(strip, end - strip, strip, std::min(kLeaf, end - strip));
    }
    add(end, n - end, begin, count);
  });
}

template <class Scalar>
MatrixOf<Scalar> Tiled<Scalar>::columns(const View& lower, Index begin, Index count) {
  // This many columns stay in the cache while they are transposed.
  constexpr Index kStrip = 16;
  const Index end = begin + count;
  MatrixOf<Scalar> result(lower.rows(), count);
  parallel_blocks(lower.rows(), kPanel, [&](Index first, Index height) {
    const Index above = std::min(first + height, begin);
    for (Index row = first; row < above; row += kStrip) {
      const Index width = std::min(kStrip, above - row);
      result.middleRows(row, width) = lower.block(begin, row, count, width).transpose();
    }
    if (const Index row = std::max(first, end), rest = first + height - row; rest > 0) {
      result.middleRows(row, rest) = lower.block(row, begin, rest, count);
    }
  });
  result.middleRows(begin, count) =
      lower.block(begin, begin, count, count).template selfadjointView<Eigen::Lower>();
  return result;
}

template struct Tiled<float>;
template struct Tiled<double>;

}  // namespace gpclab
