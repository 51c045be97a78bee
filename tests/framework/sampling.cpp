#include "gpclab/numerics/sampling.hpp"

#include <numbers>

#include "gpclab/model/likelihood.hpp"
#include "gpclab/model/particles.hpp"
#include "support/support.hpp"

namespace gpclab::tests {

TEST_CASE("Stratified draws fill every stratum and favour no position") {
  constexpr Index kRepeats = 10'000;
  RandomStream random(1);
  Array sum = Array::Zero(5);
  bool all_filled = true;
  for (Index repeat = 0; repeat < kRepeats; ++repeat) {
    Array draws(5);
    fill_stratified(random, entries(draws));
    sum += draws;
    std::sort(draws.begin(), draws.end());
    all_filled = all_filled && ((5 * draws).floor() == Array::LinSpaced(5, 0, 4)).all();
  }
  CHECK(all_filled);
  CHECK((sum / kRepeats - 0.5).abs().maxCoeff() < 4 / std::sqrt(12 * kRepeats));
}

TEST_CASE("Systematic resampling follows the weights") {
  RandomStream random(GENERATE(1, 2, 3));
  CHECK(resample_systematically(random, Eigen::Vector4d(0, 6, 0, 2), 4) ==
        std::vector<Index>{1, 1, 1, 3});
}

TEST_CASE("The pivoted factor finds the rank and reproduces the matrix") {
  const Matrix root = RandomStream(1).normals(90, 4);
  const PivotedCholesky factor = factorize_pivoted({root * root.transpose()}, 1e-12);
  REQUIRE(factor.pivots.size() == 4);
  CHECK(distance(factor.root * factor.root.transpose(), root * root.transpose()) < 1e-12);
  CHECK(Matrix(factor.root(factor.pivots, Eigen::seqN(0, 4))).isLowerTriangular());
}

TEST_CASE("Estimates pool by their mean and groups give the error of a mean") {
  const Evidence pooled = pool_estimates((Eigen::Array3d(1, 2, 6).log() - 1000).matrix());
  CHECK_THAT(pooled.value, WithinAbs(std::log(3) - 1000, 1e-12));
  CHECK_THAT(pooled.std_error.value(), WithinAbs(std::sqrt(7.0 / 3) / 3, 1e-12));

  const LatentMarginals latent{Vector{{0, 2, 1, 3, 5, 7}}, Matrix{{1}},
                               Vector::Constant(6, 1.0 / 6), 3};
  CHECK_THAT(make<Likelihood>("probit")->predict({}, latent).latent_mean_std_error(0),
             WithinAbs(std::sqrt(7.0 / 3), 1e-14));
}

}  // namespace gpclab::tests
