// How much faster a study runs on two threads than on one. The time covers all that `gpclab run`
// does: reading the data, planning, the cells, and writing the result folder.
//
//   benchmark_threads STUDY.yaml [ROUNDS]
#include <unistd.h>

#include "gpclab/base/parallel.hpp"
#include "study/runner.hpp"
#include "timing.hpp"

namespace gpclab::benchmarks {
namespace {

double time_study(const std::filesystem::path& file, int threads) {
  const auto folder =
      std::filesystem::temp_directory_path() / fmt::format("gpclab-benchmark-{}", getpid());
  const double elapsed = seconds([&] {
    with_threads(threads, [&] {
      Registry registry;
      registry.load_default_plugins();
      const Study study = plan_study(Config::load(file), file.parent_path(), registry, {});
      if (run_study(study, ResultFolder(folder), {}).count(Status::failed) > 0) {
        throw NumericalError("cells failed; see " + folder.string());
      }
    });
  });
  std::filesystem::remove_all(folder);
  fmt::print("{} thread(s): {:.2f} s\n", threads, elapsed);
  return elapsed;
}

int run(const std::filesystem::path& file, int rounds) {
  std::vector<double> one;
  std::vector<double> two;
  for (int round = 0; round < rounds; ++round) {
    one.push_back(time_study(file, 1));
    two.push_back(time_study(file, 2));
  }
  Scorecard card;
  card.at_least("speed on two threads, relative to one", median(one) / median(two), 1.7);
  return card.exit_status();
}

}  // namespace
}  // namespace gpclab::benchmarks

int main(int count, char** words) {
  try {
    if (count < 2) {
      throw gpclab::InputError("usage: benchmark_threads STUDY.yaml [ROUNDS]");
    }
    return gpclab::benchmarks::run(words[1], count > 2 ? std::max(std::stoi(words[2]), 1) : 1);
  } catch (const std::exception& error) {
    std::fputs((std::string(error.what()) + "\n").c_str(), stderr);
    return 2;
  }
}
