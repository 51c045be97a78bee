// The vectorised special functions and the symmetric product.
#include "gpclab/numerics/special.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "gpclab/base/random.hpp"
#include "numerics/simd.hpp"
#include "support/instruction_sets.hpp"

namespace gpclab::tests {
namespace {

using Vectorized = void (*)(std::span<double>);

double apply_to(Vectorized function, double x) {
  function({&x, 1});
  return x;
}

/// This is NaN if any value is, so that no comparison holds.
double largest_size(const Array& values) { return values.abs().maxCoeff<Eigen::PropagateNaN>(); }

/// The largest error over `x`, relative to the larger of the true value and `floor`.
double worst_error(Vectorized function, const Array& x,
                   const std::function<long double(long double)>& truth, double floor = 1e-300) {
  Array y = x;
  function(entries(y));
  const Array expected = x.unaryExpr([&](double at) { return static_cast<double>(truth(at)); });
  return largest_size((y - expected) / expected.abs().max(floor));
}

long double boost_cdf(long double z) {
  return boost::math::erfc(-z / std::numbers::sqrt2_v<long double>) / 2;
}

long double boost_log_cdf(long double z) {
  return z < 0 ? std::log(boost_cdf(z)) : std::log1p(-boost_cdf(-z));
}

}  // namespace

TEST_CASE("Vectorised functions match long double references on every instruction set") {
  const auto grid = [](double from, double to) -> Array {
    return Array::LinSpaced(2003, from, to);
  };
  on_every_instruction_set([&] {
    CHECK(worst_error(vectorized::exp, grid(-744, 709.7), expl) < 1e-15);
    CHECK(worst_error(vectorized::log, grid(-708, 709).exp(), logl) < 1e-15);
    CHECK(worst_error(vectorized::log1p, grid(-700, 700).exp(), log1pl) < 1e-15);
    CHECK(worst_error(vectorized::log1p, -grid(-40, -1e-3).exp(), log1pl) < 1e-15);
    CHECK(worst_error(vectorized::log_normal_cdf, grid(-100, 2), boost_log_cdf) < 3e-15);
    CHECK(worst_error(vectorized::log_normal_cdf, grid(2, 37), boost_log_cdf) < 3e-13);
    CHECK(worst_error(vectorized::mills_ratio, grid(0, 100), [](long double x) {
            return boost_cdf(-x) * std::exp(x * x / 2) *
                   std::sqrt(2 * std::numbers::pi_v<long double>);
          }) < 2e-15);
    const auto quantile = [](long double log_p) {
      const long double root_two = std::numbers::sqrt2_v<long double>;
      return log_p < -1 ? -root_two * boost::math::erfc_inv(2 * std::exp(log_p))
                        : root_two * boost::math::erfc_inv(-2 * std::expm1(log_p));
    };
    CHECK(worst_error(vectorized::normal_quantile_of_log, -grid(-5, 9).exp(), quantile, 1) < 2e-15);
    CHECK(worst_error(vectorized::normal_quantile_of_log, -grid(-700, -5).exp(), quantile) < 2e-15);

    // Beyond the range of long double, the quantile must invert the scalar log Φ.
    const Array far = -grid(4, 350).exp();
    Array back = far.unaryExpr([](double z) { return log_normal_cdf(z); });
    vectorized::normal_quantile_of_log(entries(back));
    CHECK(largest_size(back / far - 1) < 2e-15);
  });
}

TEST_CASE("Vectorised functions are right at the edges of their domains on every instruction set") {
  constexpr double kInf = std::numeric_limits<double>::infinity();
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  const std::vector<std::pair<Vectorized, std::vector<std::pair<double, double>>>> cases{
      {vectorized::exp,
       {{-kInf, 0}, {-1e10, 0}, {-746, 0}, {0, 1}, {709.8, kInf}, {1e10, kInf}, {kInf, kInf}}},
      {vectorized::log,
       {{0, -kInf}, {-1, kNone}, {1, 0}, {kInf, kInf}, {5e-324, std::log(5e-324)}}},
      {vectorized::log1p, {{-1, -kInf}, {-2, kNone}, {0, 0}, {kInf, kInf}}},
      {vectorized::log_normal_cdf, {{-kInf, -kInf}, {-1e200, -kInf}, {1e200, 0}, {kInf, 0}}},
      {vectorized::mills_ratio, {{-1, kNone}, {kInf, 0}}},
      {vectorized::normal_quantile_of_log, {{-kInf, -kInf}, {0, kInf}, {1, kNone}}}};
  on_every_instruction_set([&] {
    for (const auto& [function, pairs] : cases) {
      CHECK(std::isnan(apply_to(function, kNone)));
      for (const auto& [x, expected] : pairs) {
        const double y = apply_to(function, x);
        INFO(x << " gave " << y);
        CHECK((y == expected || std::abs(y / expected - 1) < 1e-15 ||
               (std::isnan(y) && std::isnan(expected))));
      }
    }
  });
}

TEST_CASE("The symmetric product reads the lower triangle alone on every instruction set") {
  constexpr Index kOrder = 43;
  const Matrix a = RandomStream(1).normals(kOrder, kOrder);
  const Matrix whole = a.selfadjointView<Eigen::Lower>();
  on_every_instruction_set([&] {
    Vector y = Vector::Zero(kOrder);
    simd::symmetric_panel(a.data(), kOrder, kOrder, kOrder, a.col(1).data(), y.data());
    CHECK(largest_size(y - whole.lazyProduct(a.col(1))) < 1e-13);
    // The sums keep double precision.
    const Eigen::MatrixXf rounded = whole.cast<float>();
    simd::symmetric_panel(rounded.data(), kOrder, kOrder, kOrder, a.col(1).data(),
                          y.setZero().data());
    CHECK(largest_size(y - rounded.cast<double>().lazyProduct(a.col(1))) < 1e-13);
  });
}

}  // namespace gpclab::tests
