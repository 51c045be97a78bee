#include "gpclab/numerics/special.hpp"

#include "support/support.hpp"

namespace gpclab::tests {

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
    on_every_instruction_set([&] {
      double value = z;
      vectorized::log_normal_cdf({&value, 1});
      CHECK_THAT(value, matches("log_Phi", 2e-15));
    });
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

}  // namespace gpclab::tests
