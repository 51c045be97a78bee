#include <csignal>

#include "end_to_end/program.hpp"

namespace gpclab::tests {

TEST_CASE("The work of planning, running and reporting a sweep is not quadratic in its length") {
  // A follower, a reference, a value that all settings share, and choices that are not numbers.
  const auto comparisons = [](int points) {
    std::vector<std::string> lists(points);
    for (int k = 0; k < points; ++k) {
      lists[k] = fmt::format("[{}]", 1000 + k);
    }
    Scratch scratch;
    const std::string study = scratch.write("study.yaml", fmt::format(R"(
definitions:
  - &data {{type: gaussian_classes, train: 4, test: 2, repeats: 2, classes: [{{mean: 0}}, {{mean: 1}}]}}
datasets: {{d: *data, e: *data}}
seed: {{sweep: [1]}}
methods:
  a: {{inference: laplace, tune: none, kernel: {{lengthscale: {{sweep: [{}]}}}}}}
  b: {{inference: laplace, tune: {{from: a}}}}
reference: b
metrics: [log_loss]
report: {{figures: [sweep, error_time]}})",
                                                                      fmt::join(lists, ", ")));
    const Outcome outcome = gpclab(
        {"run", study, "--out", scratch / "out", "--threads", "1"},
        {"LD_PRELOAD=" + build_path("tests/libcount_comparisons.so"),
         "ASAN_OPTIONS=verify_asan_link_order=0", "PATH=" + (scratch / "no-gnuplot").string()});
    REQUIRE(outcome.status == 0);
    return std::stol(outcome.err.substr(outcome.err.rfind(' ')));
  };
  constexpr int n = 26;  // In shorter sweeps the terms of lower order blur the sum below.
  const std::array counts{comparisons(n), comparisons(2 * n), comparisons(4 * n),
                          comparisons(8 * n)};
  REQUIRE(counts[1] > counts[0]);
  // Of a + b n + c n log n + q n², this sum leaves 12 q n². Each point makes four settings, so a
  // search through half the points for each setting would give q = 2.
  CHECK(counts[3] - 5 * counts[2] + 8 * counts[1] - 4 * counts[0] < 12L * n * n);
}

TEST_CASE("An interrupted run counts the cells that it left apart from those that it skipped") {
  Scratch scratch;
  const auto study = [&](const char* how) {
    return scratch.write("study.yaml",
                         fmt::format("datasets: {{d: {{file: crabs.csv, test: crabs.csv}}}}\n"
                                     "methods: {{bad: {{type: misbehaving, how: crashes}}{}}}",
                                     how));
  };
  const std::string out = scratch / "out";
  REQUIRE(gpclab({"run", study(""), "--out", out}).status == -SIGABRT);
  Program program(
      {"run", study(", slow: {type: misbehaving, how: waits}"), "--out", out, "--skip-crashed"});
  await_files(scratch / "out/running", 2);
  program.send(SIGINT);
  const Outcome outcome = program.wait();
  CHECK_THAT(outcome.out, contains("0 failed, 1 skipped, 1 interrupted"));
  CHECK_THAT(outcome.err, contains("interrupted with 1 cell to do") &&
                              contains("skipped: d / bad") && !contains("skipped: d / slow"));
}

}  // namespace gpclab::tests
