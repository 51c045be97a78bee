#include "gpclab/numerics/special.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "gpclab/numerics/linalg.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

using Vectorized = void (*)(std::span<double>);

double apply_to(Vectorized function, double x) {
  function({&x, 1});
  return x;
}

/// The largest error over `x`, relative to the larger of the true value and `floor`.
double worst_error(Vectorized function, const Array& x,
                   const std::function<long double(long double)>& truth, double floor = 1e-300) {
  Array y = x;
  function(entries(y));
  const Array expected = x.unaryExpr([&](double at) { return static_cast<double>(truth(at)); });
  return distance((y - expected) / expected.abs().max(floor), Array::Zero(x.size()));
}

long double boost_cdf(long double z) {
  return boost::math::erfc(-z / std::numbers::sqrt2_v<long double>) / 2;
}

long double boost_log_cdf(long double z) {
  return z < 0 ? std::log(boost_cdf(z)) : std::log1p(-boost_cdf(-z));
}

}  // namespace

TEST_CASE("log Phi and log sigmoid meet 25-digit values in the far tails") {
  const Json reference = read_json(source_path("tests/reference/hard-inputs/scalar-tails.json"));
  REQUIRE(reference.at("pointwise").size() == 51);
  for (const Json& row : reference.at("pointwise")) {
    const double z = row.at("z");
    INFO("z = " << z);
    // Above zero the values fall like exp(-z²/2), so rounding z alone moves them by z² ulps.
    const auto matches = [&](const char* name, double tolerance) {
      const auto value = static_cast<double>(std::stold(row.at(name).get<std::string>()));
      return WithinAbs(value, std::abs(value) * (tolerance + (z > 0 ? 4e-16 * z * z : 0)) + 1e-305);
    };
    const Derivatives at = log_normal_cdf_derivatives(z);
    CHECK_THAT(log_normal_cdf(z), matches("log_Phi", 2e-15));
    CHECK_THAT(at.value, matches("log_Phi", 2e-15));
    CHECK_THAT(at.first, matches("phi_over_Phi", 1e-14));
    CHECK_THAT(at.second, matches("d2_log_Phi", 1e-13));
    CHECK_THAT(at.third, matches("d3_log_Phi", 1e-11));
    CHECK_THAT(log_sigmoid(z), matches("log_sigmoid", 1e-15));
    on_every_instruction_set(
        [&] { CHECK_THAT(apply_to(vectorized::log_normal_cdf, z), matches("log_Phi", 2e-15)); });
  }
}

TEST_CASE("The derivatives of log sigmoid match differences") {
  const double z = GENERATE(-30.0, -2.0, 0.0, 0.7, 25.0);
  const auto slope_of = [&](double Derivatives::*order) {
    return derivative([&](double h) { return log_sigmoid_derivatives(z + h).*order; });
  };
  const Derivatives at = log_sigmoid_derivatives(z);
  CHECK_THAT(at.first, WithinAbs(slope_of(&Derivatives::value), 1e-10));
  CHECK_THAT(at.second, WithinAbs(slope_of(&Derivatives::first), 1e-10));
  CHECK_THAT(at.third, WithinAbs(slope_of(&Derivatives::second), 1e-10));
}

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
    CHECK(distance(back / far, Array::Ones(far.size())) < 2e-15);

    const Matrix a = RandomStream(1).normals(43, 43);
    CHECK(distance(Symmetric{a} * a.col(1), Symmetric{a}.dense() * a.col(1)) < 1e-13);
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

}  // namespace gpclab::tests
