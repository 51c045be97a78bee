#include "gpclab/numerics/linalg.hpp"

#include <Eigen/Cholesky>

#include "gpclab/base/parallel.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Matrix positive_definite(Index n, std::uint64_t seed = 1) {
  const Matrix root = RandomStream(seed).normals(n, 8);
  return root * root.transpose() / 8 + Matrix::Identity(n, n);
}

Matrix lower_of(const Matrix& a) { return a.triangularView<Eigen::Lower>(); }

/// With NaN above the diagonal, so that reading there shows.
Matrix poisoned(Matrix a) {
  a.triangularView<Eigen::StrictlyUpper>().setConstant(kNan);
  return a;
}

Matrix as_used(const Matrix& a, Use use) { return use == Use::plain ? a : a.transpose(); }

}  // namespace

// The sizes straddle the leaf of the recursion and the width of a panel.
TEST_CASE("Products agree with Eigen") {
  const Index n = GENERATE(1, 7, 65, 300);
  const Use first = GENERATE(Use::plain, Use::transposed);
  RandomStream random(1);
  const Matrix a = random.normals(n, 19);
  for (const Use second : {Use::plain, Use::transposed}) {
    for (const Index columns : {1, 5, 20, 257}) {
      const Matrix b = random.normals(19, columns);
      CHECK(distance(product(as_used(a, first), first, as_used(b, second), second), a * b) < 1e-12);
    }
  }
  const Matrix c = positive_definite(n);
  Matrix updated = poisoned(c);
  rank_update(-2, as_used(a, first), first, updated);
  CHECK(distance(lower_of(updated), lower_of(c - 2 * a * a.transpose())) < 1e-12);

  Symmetric symmetric{poisoned(c)};
  CHECK(distance(symmetric * a.col(0), c * a.col(0)) < 1e-12);
  CHECK(distance(symmetric.times(a.leftCols(4)), c * a.leftCols(4)) < 1e-12);
  CHECK(distance(symmetric.times(a), c * a) < 1e-12);
  CHECK(distance(symmetric.columns(n - n / 8 - 1, n / 9 + 1),
                 c.middleCols(n - n / 8 - 1, n / 9 + 1)) == 0);
  const Vector weights = random.normals(19, 1);
  symmetric.add_outer_products(a, weights);
  CHECK(distance(symmetric.dense(), c + a * weights.asDiagonal() * a.transpose()) < 1e-12);
}

TEST_CASE("A product over nothing is zero") {
  const Matrix none(300, 0);
  CHECK(product(none, Use::plain, none, Use::transposed).isZero(0));
  Matrix c = Matrix::Ones(300, 300);
  rank_update(1, none, Use::plain, c);
  CHECK(c.isOnes(0));
}

TEST_CASE("Triangular products and solves agree with Eigen") {
  const Index n = GENERATE(1, 64, 65, 150);
  const Index others = GENERATE(1, 260);
  const Matrix lower = positive_definite(n).llt().matrixL();
  for (const Use use : {Use::plain, Use::transposed}) {
    for (const Side side : {Side::left, Side::right}) {
      const bool left = side == Side::left;
      const Matrix b = RandomStream(2).normals(left ? n : others, left ? others : n);
      Matrix x = b;
      multiply_triangular(side, poisoned(lower), use, x);
      CHECK(distance(x, left ? as_used(lower, use) * b : b * as_used(lower, use)) < 1e-12);
      solve_triangular(side, poisoned(lower), use, x);
      CHECK(distance(x, b) < 1e-11);
    }
  }
}

TEST_CASE("The Cholesky factor with its solve and inverse agrees with Eigen") {
  const Index n = GENERATE(1, 64, 65, 300, 600);
  const Matrix a = positive_definite(n);
  const Eigen::LLT<Matrix> plain(a);
  const Cholesky factor = Cholesky::of({poisoned(a)}).value();
  const Matrix identity = Matrix::Identity(n, n);
  CHECK(distance(lower_of(factor.lower()), Matrix(plain.matrixL())) < 1e-12);
  CHECK_THAT(factor.log_determinant(),
             WithinAbs(2 * plain.matrixLLT().diagonal().array().log().sum(), 1e-10));
  CHECK(distance(factor.solve(a), identity) < 1e-11);
  CHECK(distance(factor.inverse().dense(), plain.solve(identity)) < 1e-12);
}

TEST_CASE("A matrix that is indefinite or not finite has no factor") {
  const double planted = GENERATE(1e3, kNan, std::numeric_limits<double>::infinity());
  Matrix a = positive_definite(100);
  a(90, 3) = planted;
  CHECK_FALSE(Cholesky::of({a}));
  CHECK_THROWS_AS(product(a, Use::plain, Matrix(3, 3), Use::plain), std::invalid_argument);
}

TEST_CASE("Large operations give the same bits on any number of threads") {
  const Symmetric a{positive_definite(700)};
  const auto compute = [&](int threads) {
    Symmetric inverse;
    with_threads(threads, [&] {
      inverse = Cholesky::of(a).value().inverse();
      inverse.add_outer_products(a.lower.leftCols(9), (a * a.lower.col(0)).head(9));
    });
    return inverse.dense();
  };
  const Matrix serial = compute(1);
  CHECK(distance(compute(2), serial) == 0);
  CHECK(distance(compute(8), serial) == 0);
}

// A BLAS that is not thread-safe gets about one in a hundred of these wrong, and no large ones.
TEST_CASE("Small products and factorisations on 8 threads match a serial run bit for bit") {
  const auto compute = [](Index k) {
    const Matrix a = Matrix::Identity(33, 33).array() + 1 / static_cast<double>(k + 1);
    return lower_of(Cholesky::of({product(a, Use::transposed, a, Use::plain)}).value().lower())
        .sum();
  };
  const auto all = [&](int threads) {
    std::vector<double> sums(10'000);
    with_threads(threads,
                 [&] { parallel_for(std::ssize(sums), [&](Index k) { sums[k] = compute(k); }); });
    return sums;
  };
  CHECK((all(8) == all(1)));
}

}  // namespace gpclab::tests
