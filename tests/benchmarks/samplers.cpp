// The cost of the orthant samplers, on one thread. The last section needs the USPS digits.
//
//   benchmark_samplers [memory] [rate] [usps]
#include "gpclab/model/generator.hpp"
#include "workload.hpp"

namespace gpclab::benchmarks {
namespace {

constexpr int kRounds = 7;

Dataset one_feature(Index rows) {
  const auto yaml = fmt::format(
      "{{type: gaussian_classes, train: {}, classes: [{{mean: 0}}, {{mean: 1, sd: 0.5}}]}}", rows);
  return registry().make<Generator>(Config::parse(yaml))->generate({}).front().train;
}

/// Of the whole fit, Gram matrix and guide included. It need not reach its target error.
double seconds_for(const char* sampler, double samples, const Dataset& data) {
  const Recipe recipe{fmt::format("{{type: {}, samples: {:.0f}}}", sampler, samples), "probit",
                      "{type: linear, variance: 1}"};
  return seconds([&] { std::ignore = recipe.estimator()->fit({data, false, false}, {}); });
}

/// It comes first, since the peak that it reads is that of the whole process.
void memory(Scorecard& card) {
  for (const char* sampler : {"orthant", "orthant_bootstrap"}) {
    fmt::print("{}: a million samples at n = 500 in {:.1f} s\n", sampler,
               seconds_for(sampler, 1e6, one_feature(500)));
    card.at_most("peak memory so far, MB", peak_bytes() / 1e6, 500);
  }
}

void rate(Scorecard& card) {
  constexpr Index kRows = 800;
  constexpr double kSamples = 32'768;
  const Dataset data = one_feature(kRows);
  for (const char* sampler :
       {"orthant", "orthant_bootstrap, count: soft", "orthant_bootstrap, count: hard"}) {
    std::vector<double> products;
    std::vector<double> samplers;
    for (int round = 0; round < kRounds; ++round) {
      products.push_back(product_rate(kRows));
      samplers.push_back(kSamples * kRows * kRows / seconds_for(sampler, kSamples, data));
    }
    fmt::print("{}: {:.1f} GFLOP/s at n = {}; the matrix product has {:.1f}\n", sampler,
               median(samplers) / 1e9, kRows, median(products) / 1e9);
    card.at_least("share of the matrix-product rate", median(samplers) / median(products), 0.25);
  }
}

void usps(Scorecard& card) {
  const Dataset data = read_dataset(data_file("usps-3v5-train.csv.gz"));
  const auto kernel =
      fmt::format("{{lengthscale: {}, variance: {}}}", std::exp(2.85), std::exp(2 * 2.35));
  const Recipe ep{"ep", "probit", kernel};
  const Recipe orthant{"{type: orthant, target_error: 0.02}", "probit", kernel};
  Evidence exact{};
  std::vector<double> ep_times;
  std::vector<double> exact_times;
  for (int round = 0; round < kRounds; ++round) {
    ep_times.push_back(seconds([&] { std::ignore = ep.evidence(data); }));
    exact_times.push_back(seconds([&] { exact = orthant.evidence(data); }));
  }
  fmt::print("orthant gives {:.4f} in {:.3f} s; ep takes {:.3f} s\n", exact.value,
             median(exact_times), median(ep_times));
  card.at_most("standard error", exact.std_error.value(), 0.02);
  card.at_most("time, relative to ep", median(exact_times) / median(ep_times), 4);
}

}  // namespace
}  // namespace gpclab::benchmarks

int main(int count, char** words) {
  using namespace gpclab::benchmarks;
  return run_sections({words + 1, words + count},
                      {{"memory", memory}, {"rate", rate}, {"usps", usps}});
}
