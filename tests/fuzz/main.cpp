// libFuzzer's entry point, for the target that GPCLAB_FUZZ_TARGET names.
#include <cstddef>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose it
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t count) {
  gpclab::tests::GPCLAB_FUZZ_TARGET({bytes, count});
  return 0;
}
