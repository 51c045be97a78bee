#include <set>

#include "support/support.hpp"

namespace gpclab::tests {

TEST_CASE("Philox gives the known answers of its authors") {
  CHECK(philox({0, 0, 0, 0}, 0) == PhiloxBlock{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, ~std::uint64_t{0}) ==
        PhiloxBlock{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
        PhiloxBlock{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("A fork depends on its name alone and differs from every other") {
  RandomStream parent(7);
  const std::uint64_t before = parent.fork("a").bits();
  const std::uint64_t drawn = parent.bits();
  CHECK(parent.fork("a").bits() == before);
  const std::set all{before,
                     drawn,
                     parent.fork("b").bits(),
                     parent.fork("aa").bits(),
                     parent.fork("").bits(),
                     parent.fork(0).bits(),
                     parent.fork(1).bits(),
                     RandomStream(8).fork("a").bits()};
  CHECK(all.size() == 8);
}

TEST_CASE("Random draws have the right distributions") {
  constexpr Index kDraws = 60'000;
  const double four_errors = 4 / std::sqrt(kDraws);
  RandomStream random(3);
  const Array z = random.normals(kDraws, 1);
  CHECK_THAT(z.mean(), WithinAbs(0, four_errors));
  CHECK_THAT(z.square().mean(), WithinAbs(1, four_errors * std::sqrt(2)));
  CHECK_THAT(z.pow(4).mean(), WithinAbs(3, four_errors * std::sqrt(96)));

  std::map<std::vector<Index>, double> shares;
  for (Index k = 0; k < kDraws; ++k) {
    shares[random.permutation(3)] += 1.0 / kDraws;
  }
  CHECK(shares.size() == 6);
  for (const auto& entry : shares) {
    CHECK_THAT(entry.second, WithinAbs(1.0 / 6, four_errors * std::sqrt(5.0 / 36)));
  }
}

}  // namespace gpclab::tests
