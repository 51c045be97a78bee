// Random numbers in bulk.
#include "gpclab/numerics/sampling.hpp"

#include <complex>
#include <numbers>

#include "gpclab/numerics/special.hpp"
#include "support/instruction_sets.hpp"

namespace gpclab::tests {

TEST_CASE("Words in bulk are the words one by one") {
  RandomStream single(5);
  RandomStream bulk(5);
  on_every_instruction_set([&] {
    for (const Index count : {1, 200, 0, 64, 3}) {
      std::vector<std::uint64_t> expected(count);
      std::ranges::generate(expected, [&] { return single.bits(); });
      CHECK(bulk.bits(count) == expected);
    }
  });
}

TEST_CASE("Normal draws in bulk have the right distribution and are independent") {
  constexpr Index kHalf = 40'000;
  on_every_instruction_set([&] {
    RandomStream random(2);
    Array z(2 * kHalf);
    fill_normal(random, entries(z));
    CHECK_THAT((z.head(kHalf) * z.tail(kHalf)).mean(), WithinAbs(0, 4 / std::sqrt(kHalf)));
    for (const double cut : {-3.0, -1.0, 0.0, 0.5, 2.0}) {
      const double p = std::exp(log_normal_cdf(cut));
      CHECK_THAT((z < cut).cast<double>().mean(),
                 WithinAbs(p, 4 * std::sqrt(p * (1 - p) / (2 * kHalf))));
    }
  });
}

TEST_CASE("Normal draws in bulk are Box and Muller's of the uniform ones") {
  constexpr Index kHalf = 2000;
  Array u(2 * kHalf);
  RandomStream uniforms(3);
  fill_uniform(uniforms, entries(u));
  on_every_instruction_set([&] {
    RandomStream random(3);
    Array z(2 * kHalf);
    fill_normal(random, entries(z));
    double worst = 0;
    for (Index i = 0; i < kHalf; ++i) {
      const auto pair =
          std::polar(std::sqrt(-2 * std::log(u[i])), 2 * std::numbers::pi * u[kHalf + i]);
      worst = std::max(worst, std::abs(pair - std::complex(z[i], z[kHalf + i])));
    }
    CHECK(worst < 1e-14);
  });
}

}  // namespace gpclab::tests
