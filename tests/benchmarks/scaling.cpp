// Time and memory against the rows, the threads and the cells. All of it goes through the program,
// so that each peak of memory is that of one fit.
//
//   benchmark_scaling [rows] [low-rank] [large-low-rank] [threads] [overhead]
#include "base/process.hpp"
#include "study/store/record_json.hpp"
#include "workload.hpp"

namespace gpclab::benchmarks::scaling_benchmark {
namespace {

Cost run(const std::vector<std::string>& arguments, const std::filesystem::path& output) {
  std::vector<std::string> words{program()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return cost_of([&] {
    const ProgramResult finished = run_program(words);
    write_atomically(output, finished.output);
    std::fputs(finished.status != 0 ? finished.errors.c_str() : "", stderr);
    _exit(finished.status);
  });
}

struct Fit {
  double seconds;
  double bytes;
  double log_evidence;
};

/// Fits with the gradient. The time is what the program reports, which leaves out reading the file.
Fit fit(const GpOptions& gp, const Dataset& data, int threads = 1) {
  TemporaryFolder folder;
  const Cost cost =
      run({"fit", write_table(folder / "data.csv", data), "--config",
           folder.write("model.yaml", gp.yaml()), "--json", "--threads", std::to_string(threads)},
          folder / "output");
  const Json result = parse_json(read_file(folder / "output"));
  if (result.at("status") != "converged") {
    throw NumericalError("no convergence with " + gp.yaml());
  }
  return {result.at("seconds").at("fit"), cost.bytes, result.at("log_evidence").at("value")};
}

/// Repeats a fit, and gives it the median of the times.
Fit median_fit(const GpOptions& gp, const Dataset& data, int rounds) {
  Fit last{};
  const double time = median(rounds, [&] { return (last = fit(gp, data)).seconds; });
  return {time, last.bytes, last.log_evidence};
}

void rows(Goals& goals) {
  fmt::print("{:<9}{:>7}{:>10}{:>9}{:>10}\n", "method", "rows", "seconds", "MB", "matrices");
  for (const char* method : {"laplace", "ep"}) {
    for (const Index n : {200, 500, 2000, 5000, 10'000, 20'000}) {
      const Dataset data = overlapping_classes(n);
      const double matrix = sizeof(double) * std::pow(n, 2);
      if (n == 10'000) {
        goals.at_most(
            "n x n matrices with ARD",
            fit({method, "probit", "{lengthscale: 4, variance: 9, ard: true}"}, data).bytes /
                matrix,
            3.5);
      }
      const Fit found = median_fit({method}, data, n <= 2000 ? 7 : 1);
      fmt::print("{:<9}{:>7}{:>10.3g}{:>9.0f}{:>10.2f}\n", method, n, found.seconds,
                 found.bytes / 1e6, found.bytes / matrix);
      if (n == 10'000) {
        goals.at_most("n x n matrices", found.bytes / matrix, 3.5);
      }
    }
  }
}

/// The dense fit is the slow part, so it gets two threads.
void against_dense(Goals& goals, const char* method, const char* kernel, const Dataset& data) {
  const GpOptions whole{fmt::format("{{type: {}, low_rank: false}}", method), "probit", kernel};
  goals.at_most(fmt::format("evidence at n = {}, distance from the dense one", data.size()),
                std::abs(fit({method, "probit", kernel}, data).log_evidence -
                         fit(whole, data, 2).log_evidence),
                1e-6);
}

void large_low_rank(Goals& goals) {
  against_dense(goals, "laplace", "{lengthscale: 4, variance: 9}", overlapping_classes(20'000, 2));
}

void low_rank(Goals& goals) {
  for (const auto& [features, kernel] : {std::pair(2, "{lengthscale: 4, variance: 9}"),
                                         std::pair(16, "{type: linear, variance: 9}")}) {
    for (const char* method : {"laplace", "ep"}) {
      const GpOptions gp{method, "probit", kernel};
      const Fit usual = median_fit(gp, overlapping_classes(20'000, features), 3);
      const Fit large = median_fit(gp, overlapping_classes(200'000, features), 3);
      fmt::print(
          "{} on {} features, {}: {:.3g} s at n = 20,000; {:.3g} s and {:.0f} MB at 200,000\n",
          method, features, kernel, usual.seconds, large.seconds, large.bytes / 1e6);
      goals.at_most("peak memory at n = 20,000, MB", usual.bytes / 1e6, 1000);
      goals.at_most("exponent of the time, from there to 200,000",
                    std::log10(large.seconds / usual.seconds), 1.2);
      against_dense(goals, method, kernel, overlapping_classes(5000, features));
    }
  }
}

/// Times `gpclab run` without its report, in a new folder.
double study_seconds(const std::string& study, int threads) {
  TemporaryFolder folder;
  folder.write("tiny.csv", "x,y\n1,a\n2,b\n3,a\n4,b\n5,a\n6,b\n7,b\n8,a\n");
  return run({"run", folder.write("study.yaml", study), "--out", folder / "out", "--no-report",
              "--threads", std::to_string(threads)},
             folder / "output")
      .seconds;
}

/// The mean time of the same work in two processes at once, each on one thread.
double side_by_side(const std::function<double(int)>& time) {
  TemporaryFolder folder;
  std::fflush(stdout);
  const pid_t other = fork();
  const double own = time(1);
  if (other == 0) {
    folder.write("seconds", std::to_string(own));
    _exit(0);
  }
  waitpid(other, nullptr, 0);
  return (own + std::stod(read_file(folder / "seconds"))) / 2;
}

// Two virtual processors may share a core or its memory, so separate processes are the measure.
void threads(Goals& goals) {
  const auto compare = [&](const char* what, const std::function<double(int)>& time) {
    const auto [one, two, separate] = medians<3>(
        3, {[&] { return time(1); }, [&] { return time(2); }, [&] { return side_by_side(time); }});
    fmt::print("{}: {:.2f} s; two threads gain {:.2f}, and two processes {:.2f}\n", what, one,
               one / two, 2 * one / separate);
    goals.at_least("gain of two threads, relative to two processes", separate / (2 * two), 0.95);
  };
  const Dataset data = overlapping_classes(6000);
  for (const char* method : {"laplace", "ep"}) {
    compare(method, [&](int count) { return fit({method}, data, count).seconds; });
  }
  compare("1000 cells of sonar", [](int count) {
    return study_seconds(
        "{datasets: {s: sonar.csv}, split: {folds: 10}, methods: {ep: {tune: none, kernel: "
        "{variance: 9, lengthscale: {sweep: {from: 2, to: 30, count: 100}}}}}}",
        count);
  });
}

void overhead(Goals& goals) {
  const std::string study =
      "{datasets: {t: tiny.csv}, split: {folds: 2}, methods: {m: {inference: laplace, tune: none, "
      "kernel: {lengthscale: {sweep: {from: 1, to: 2, count: 5000}}}}}}";
  goals.at_most("each of 10,000 cells of four rows, fit included, ms",
                median(3, [&] { return study_seconds(study, 1); }) / 10, 2);
  const auto start = [] { run_program({program(), "--version"}); };
  goals.at_most("gpclab --version, ms", 1e3 * median(21, timed(start)), 50);
}

}  // namespace

int main(int count, char** words) {
  return run_sections({words + 1, words + count}, {{"rows", rows},
                                                   {"low-rank", low_rank},
                                                   {"large-low-rank", large_low_rank},
                                                   {"threads", threads},
                                                   {"overhead", overhead}});
}

}  // namespace gpclab::benchmarks::scaling_benchmark
