// The sparse models and softmax Laplace on large real data, on one thread.
//
//   benchmark_many_classes DATA_FOLDER
#include <numeric>

#include "gpclab/base/parallel.hpp"
#include "gpclab/model/split.hpp"
#include "study/record.hpp"
#include "timing.hpp"

namespace gpclab::benchmarks {
namespace {

class LargeData {
 public:
  explicit LargeData(std::filesystem::path folder) : folder_(std::move(folder)) {
    registry_.load_default_plugins();
  }

  void sparse() {
    const Dataset spam = read_dataset(folder_ / "spam.csv");
    const Fold fold =
        registry_.make<Split>(Config::plain("holdout"))->folds(spam.targets, {}).front();
    const Dataset images = read_dataset(folder_ / "satimage-train.csv");
    tuned("spam", "variational, inducing: 300", spam.select(fold.train), spam.select(fold.test),
          0.08);
    tuned("satimage", "variational_logit, inducing: 200", images,
          read_test_set(folder_ / "satimage-test.csv", images), 0.13);
    card_.at_most("peak memory so far, GB", peak_bytes() / 1e9, 2);
    growth("spam", "variational, inducing: 300", spam);
    growth("satimage", "variational_logit, inducing: 200", images);
  }

  void digits() {
    const Dataset train = read_dataset(folder_ / "usps-train.csv.gz");
    const Dataset test = read_test_set(folder_ / "usps-test.csv.gz", train);
    const auto unit = [&] {
      Unit cholesky(train.size());
      return median({cholesky.time(), cholesky.time(), cholesky.time()});
    };
    const double before = unit();
    const Record record =
        fit(fmt::format("tune: none, standardize: false, kernel: {{lengthscale: {}, variance: {}}}",
                        std::exp(2.35), std::exp(2 * 2.6)),
            train, &test);
    card_.at_most("USPS: peak memory, GB", peak_bytes() / 1e9, 4);
    const double cholesky = (before + unit()) / 2;
    fmt::print(
        "log evidence {:.4f}, error rate {:.4f}, {:.4f} bits; fit {:.1f} s, prediction {:.1f} s, "
        "unit {:.2f} s\n",
        score("log_evidence", record), score("error_rate", record),
        score("information_bits", record), record.fit_seconds, record.predict_seconds, cholesky);
    card_.at_most("fit and prediction, in Cholesky factorisations",
                  (record.fit_seconds + record.predict_seconds) / cholesky, 200);
  }

  [[nodiscard]] int exit_status() const { return card_.exit_status(); }

 private:
  Record fit(const std::string& options, const Dataset& train, const Dataset* test) {
    Record record =
        run_trial(*registry_.make<Estimator>(Config::parse("{type: gp, " + options + "}")),
                  {{train}, test}, {});
    if (record.trial.summary.status != Status::converged) {
      throw NumericalError(
          fmt::format("{}: {} {}", options, record.error, fmt::join(record.warnings, "; ")));
    }
    return record;
  }

  double score(const char* metric, const Record& record) {
    return registry_.make<Metric>(Config::plain(metric))->score(record.trial).value();
  }

  void tuned(const char* name, const char* inference, const Dataset& train, const Dataset& test,
             double target) {
    const Record record = fit(fmt::format("inference: {{type: {}}}", inference), train, &test);
    fmt::print("{}: tuned on {} rows in {:.0f} s\n", name, train.size(), record.fit_seconds);
    card_.at_most("test error rate", score("error_rate", record), target);
  }

  /// A tenth of the rows against all, and all against ten noisy copies of them.
  void growth(const char* name, const char* inference, const Dataset& data) {
    RandomStream random(1);
    const std::vector<Index> order = random.permutation(data.size());
    std::vector<Index> copies;
    for (int copy = 0; copy < 10; ++copy) {
      copies.insert(copies.end(), order.begin(), order.end());
    }
    Dataset all = data.select(copies);
    all.inputs = all.inputs.with_features(Standardizer(all.inputs)(all.inputs).features() +
                                          random.normals(all.size(), all.inputs.dimension()) / 20);
    const auto time = [&](Index rows) {
      std::vector<Index> first(rows);
      std::iota(first.begin(), first.end(), 0);
      const Record record =
          fit(fmt::format("tune: none, standardize: false, kernel: {{lengthscale: 10, variance: "
                          "10}}, inference: {{type: {}}}",
                          inference),
              all.select(first), nullptr);
      fmt::print("{}: {} rows in {:.2f} s and {} rounds\n", name, rows, record.fit_seconds,
                 record.trial.summary.iterations);
      return record.fit_seconds;
    };
    const double tenth = time(data.size() / 10);
    const double whole = time(data.size());
    card_.at_most("time for all the rows, relative to a tenth", whole / tenth, 12);
    card_.at_most("time for ten times the rows, relative to all", time(all.size()) / whole, 12);
  }

  std::filesystem::path folder_;
  Registry registry_;
  Scorecard card_;
};

}  // namespace
}  // namespace gpclab::benchmarks

int main(int count, char** words) {
  if (count != 2) {
    fmt::print(stderr, "usage: benchmark_many_classes DATA_FOLDER\n");
    return 2;
  }
  gpclab::benchmarks::LargeData benchmark(words[1]);
  gpclab::with_threads(1, [&] {
    benchmark.sparse();  // first, since the peak memory is that of the whole process
    benchmark.digits();
  });
  return benchmark.exit_status();
}
