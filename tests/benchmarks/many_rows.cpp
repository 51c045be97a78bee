// The processor time and the memory of everything around a fit, on a million rows and one thread.
// The estimator is a cheap baseline, so the figures are those of reading, preparing and writing.
#include <sys/resource.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "gpclab/base/random.hpp"
#include "workload.hpp"

namespace gpclab::benchmarks::many_rows_benchmark {
namespace {

constexpr Index kRows = 1'000'000;

/// Each row has standard normal features, perhaps one of some equally common categories, and a
/// label that depends on the first feature.
void write_rows(const std::filesystem::path& path, Index features, Index categories) {
  AtomicFile file(path);
  RandomStream random(1);
  std::string text;
  for (Index j = 0; j < features; ++j) {
    text += fmt::format("x{},", j);
  }
  text += categories > 0 ? "shop,label\n" : "label\n";
  for (Index row = 0; row < kRows; ++row) {
    const Vector x = random.normals(features, 1);
    fmt::format_to(std::back_inserter(text), "{:.5f},", fmt::join(x.begin(), x.end(), ","));
    text += categories > 0 ? fmt::format("s{},", random.below(categories)) : "";
    text += x[0] + random.normal() > 0 ? "yes\n" : "no\n";
    if (text.size() > 1'000'000 || row + 1 == kRows) {
      file.write(std::exchange(text, {}));
    }
  }
  file.commit();
}

double processor_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

int measure(const std::string& gpclab) {
  TemporaryFolder folder;
  write_rows(folder / "table.csv", 16, 0);
  write_rows(folder / "map.csv", 2, 0);
  write_rows(folder / "shops.csv", 2, 5000);
  folder.write("model.yaml", "{type: gaussian_classifier}");
  folder.write("study.yaml",
               "{datasets: {map: map.csv}, split: blocks, methods: {m: gaussian_classifier}}");
  Goals goals;
  const auto run = [&](const char* name, std::vector<std::string> words, double most_megabytes) {
    words.insert(words.begin(), gpclab);
    words.insert(words.end(), {"--threads", "1"});
    const double before = processor_seconds_of_children();
    const double bytes = cost_of([&] { _exit(run_program(words, folder / "").status); }).bytes;
    goals.at_most(fmt::format("{}: {:.1f} s; MB", name, processor_seconds_of_children() - before),
                  bytes / 1e6, most_megabytes);
  };
  run("fit and save", {"fit", "table.csv", "--config", "model.yaml", "--save", "model"}, 600);
  run("predict", {"predict", "model", "table.csv", "--out", "predictions.csv"}, 400);
  run("fit with a report", {"fit", "map.csv", "--config", "model.yaml", "--report", "page.html"},
      400);
  run("study of five blocked folds", {"run", "study.yaml", "--out", "results"}, 600);
  for (const char* page : {"page.html", "results/report.html"}) {
    goals.at_most(fmt::format("kB in {}", page),
                  static_cast<double>(file_size(folder / page)) / 1e3, 1000);
  }
  run("fit with 5000 categories", {"fit", "shops.csv", "--config", "model.yaml"}, 1000);
  return goals.exit_status();
}

}  // namespace

/// The argument may name another build of the program.
int main(int count, char** words) { return measure(count > 1 ? words[1] : program()); }

}  // namespace gpclab::benchmarks::many_rows_benchmark
