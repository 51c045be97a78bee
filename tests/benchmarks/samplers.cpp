// The cost of the orthant samplers, on one thread.
//
//   benchmark_samplers [USPS_3V5_TRAINING_FILE]
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/estimator.hpp"
#include "gpclab/model/generator.hpp"
#include "numerics/blas.hpp"
#include "timing.hpp"

namespace gpclab::benchmarks {
namespace {

constexpr int kRounds = 7;

class Samplers {
 public:
  Samplers() { registry_.load_default_plugins(); }

  /// It comes first, since the peak that it reads is that of the whole process.
  void memory() {
    const Dataset data = one_feature(500);
    for (const char* sampler : {"orthant", "orthant_bootstrap"}) {
      const double time = seconds(
          [&] { fit(data, kLinear, fmt::format("{{type: {}, samples: 1000000}}", sampler)); });

      fmt::print("{}: a million samples at n = 500 in {:.1f} s\n", sampler, time);
      card_.at_most("peak memory so far, MB", peak_bytes() / 1e6, 500);
    }
  }

  /// The time is that of the whole fit, Gram matrix and guide included.
  void rate() {
    constexpr Index kRows = 800;
    constexpr double kSamples = 32'768;
    const Dataset data = one_feature(kRows);
    const Matrix a = RandomStream().normals(kRows, kRows);
    Matrix c(kRows, kRows);
    for (const char* sampler :
         {"orthant", "orthant_bootstrap, count: soft", "orthant_bootstrap, count: hard"}) {
      std::vector<double> products;
      std::vector<double> fits;
      for (int round = 0; round < kRounds; ++round) {
        for (int repeat = 0; repeat < 5; ++repeat) {
          products.push_back(
              seconds([&] { blas::gemm(1, a, Use::plain, a, Use::transposed, 0, c); }));
        }
        fits.push_back(seconds([&] {
          fit(data, kLinear, fmt::format("{{type: {}, samples: {}}}", sampler, kSamples));
        }));
      }
      const double product_rate = 2.0 * kRows * kRows * kRows / median(products);
      const double sampler_rate = kSamples * kRows * kRows / median(fits);
      fmt::print("{}: {:.1f} GFLOP/s at n = {}; the matrix product has {:.1f}\n", sampler,
                 sampler_rate / 1e9, kRows, product_rate / 1e9);
      card_.at_least("share of the matrix-product rate", sampler_rate / product_rate, 0.25);
    }
  }

  void usps(const char* file) {
    const Dataset data = read_dataset(file);
    const auto kernel =
        fmt::format("{{lengthscale: {}, variance: {}}}", std::exp(2.85), std::exp(2 * 2.35));
    Summary exact;
    std::vector<double> ep_times;
    std::vector<double> exact_times;
    for (int round = 0; round < kRounds; ++round) {
      ep_times.push_back(seconds([&] { fit(data, kernel, "ep"); }));
      exact_times.push_back(
          seconds([&] { exact = fit(data, kernel, "{type: orthant, target_error: 0.02}"); }));
    }
    fmt::print("USPS: orthant gives {:.4f} in {:.3f} s; ep takes {:.3f} s\n",
               exact.log_evidence->value, median(exact_times), median(ep_times));
    card_.at_most("standard error", exact.log_evidence->std_error.value(), 0.02);
    card_.at_most("time, relative to ep", median(exact_times) / median(ep_times), 4);
  }

  [[nodiscard]] int exit_status() const { return card_.exit_status(); }

 private:
  static constexpr const char* kLinear = "{type: linear, variance: 1}";

  [[nodiscard]] Dataset one_feature(Index rows) const {
    const auto yaml = fmt::format(
        "{{type: gaussian_classes, train: {}, classes: [{{mean: 0}}, {{mean: 1, sd: 0.5}}]}}",
        rows);
    return registry_.make<Generator>(Config::parse(yaml))->generate({}).front().train;
  }

  /// The evidence alone.
  Summary fit(const Dataset& data, const std::string& kernel, const std::string& inference) {
    const auto yaml =
        fmt::format("{{type: gp, kernel: {}, inference: {}, tune: none, standardize: false}}",
                    kernel, inference);
    return registry_.make<Estimator>(Config::parse(yaml))->fit({data, false, false}, {})->summary();
  }

  Registry registry_;
  Scorecard card_;
};

}  // namespace
}  // namespace gpclab::benchmarks

int main(int count, char** words) {
  gpclab::benchmarks::Samplers samplers;
  gpclab::with_threads(1, [&] {
    samplers.memory();
    samplers.rate();
    if (count > 1) {
      samplers.usps(words[1]);
    }
  });
  return samplers.exit_status();
}
