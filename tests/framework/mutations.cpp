// The fuzzers' targets on a few seeded mutations of their seeds, and on all that they have found.
#include "fuzz/targets.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

void check_mutations(const std::string& folder, void (*target)(std::string_view), int count) {
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_path(folder))) {
    const std::string whole = read_file(file);
    RandomStream random = RandomStream().fork(file.path().filename().string());
    for (int trial = 0; trial <= count; ++trial) {
      std::string bytes = whole;
      for (int change = 0; change < std::min(trial, 2); ++change) {
        const Index place = random.below(std::ssize(bytes) + 1);
        bytes.replace(place, random.below(3),
                      whole.substr(random.below(std::ssize(whole)), random.below(3)));
      }
      INFO(file.path() << ", trial " << trial);
      CHECK_NOTHROW(target(bytes));
    }
    ++files;
  }
  CHECK(files > 0);
}

}  // namespace

TEST_CASE("Mutated data files are read or refused") {
  check_mutations("tests/fuzz/data", fuzz_data, 100);
  check_mutations("tests/fuzz/workbook", fuzz_workbook, 100);
}

TEST_CASE("Mutated studies are planned or refused") {
  check_mutations("tests/fuzz/study", fuzz_study, 40);
}

TEST_CASE("Mutated models are loaded or refused") {
  check_mutations("tests/fixtures/models-v1", fuzz_model, 40);
  check_mutations("tests/fuzz/model", fuzz_model, 10);
}

}  // namespace gpclab::tests
