#include "gpclab/model/sites.hpp"

#include <Eigen/LU>

#include "gpclab/model/sparse.hpp"
#include "support/support.hpp"

namespace gpclab::tests {

TEST_CASE("The site factor matches dense algebra for precisions of any sign and a singular K") {
  const Index n = GENERATE(5, 90);
  const bool some_negative = GENERATE(false, true);
  RandomStream random(4);
  const Matrix root = random.normals(n, 3);
  const Symmetric gram{root * root.transpose()};
  Vector precision = random.normals(n, 1).array().exp();
  precision[2] = 0;
  for (Index i = 0; some_negative && i < n; i += 3) {
    precision[i] = -0.02;
  }
  const Matrix system = Matrix::Identity(n, n) + precision.asDiagonal() * gram.dense();
  const Matrix r = system.inverse() * precision.asDiagonal();
  const Matrix x = random.normals(n, 4);

  const SiteFactor factor(gram, precision);
  CHECK_THAT(factor.log_determinant(), WithinAbs(std::log(system.determinant()), 1e-10));
  CHECK(distance(factor.dense().dense(), r) < 1e-11);
  CHECK(distance(factor * x.col(0), r * x.col(0)) < 1e-11);
  CHECK(distance(factor.weights(gram, x.col(0)), system.inverse() * x.col(0)) < 1e-11);
  CHECK(distance(factor.explained_variance(x), (x.transpose() * r * x).diagonal()) < 1e-10);
}

TEST_CASE("An improper posterior and an indefinite K are errors") {
  CHECK_THROWS_WITH(SiteFactor({Matrix::Identity(2, 2)}, Eigen::Vector2d(-1.5, 1)),
                    contains("improper"));
  CHECK_THROWS_WITH(SiteFactor({Matrix{{1, 5}, {5, 1}}}, Vector::Ones(2)),
                    contains("not positive semidefinite"));
}

TEST_CASE("The weights' precision in chunks and slices is the plain sum") {
  RandomStream random(1);
  const Matrix features = random.normals(3, 4700);
  const Vector precision = random.normals(4700, 1).cwiseAbs();
  const Matrix plain =
      Matrix::Identity(3, 3) + features * precision.asDiagonal() * features.transpose();
  CHECK(distance(weight_precision(features, precision).solve(plain), Matrix::Identity(3, 3)) <
        1e-13);
}

}  // namespace gpclab::tests
