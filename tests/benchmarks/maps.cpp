// The solver vecchia on a map: labels on the unit square, from the logit of a Matérn 3/2 field with
// the variance 4 and the length scale 0.02. GPCLAB_DATA must hold the files that make-map writes.
//
//   benchmark_maps [million] [accuracy] [time] [threads]
#include <numeric>

#include "workload.hpp"

namespace gpclab::benchmarks::maps_benchmark {
namespace {

const std::string kTrueKernel = "{type: matern, nu: 1.5, variance: 4, lengthscale: 0.02}";

Dataset map_rows(Index rows) {
  const Dataset all =
      read_dataset(data_file(rows > 100'000 ? "map-1000000.csv" : "map-100000.csv"));
  std::vector<Index> first(rows);
  std::iota(first.begin(), first.end(), 0);
  return all.select(first);
}

Dataset test_rows() { return read_dataset(data_file("map-test.csv")); }

GpOptions on_map(const char* inference, const char* solver = "vecchia") {
  return {fmt::format("{}, solver: {}", inference, solver), "logit", kTrueKernel};
}

GpOptions tuned() {
  GpOptions gp = on_map("laplace");
  gp.kernel = "{type: matern, nu: 1.5}";
  gp.tune = "evidence";
  return gp;
}

double log_loss(const Prediction& prediction, const Dataset& test) {
  double sum = 0;
  for (Index i = 0; i < test.size(); ++i) {
    sum -= prediction.log_probabilities(i, test.targets.label(i));
  }
  return sum / static_cast<double>(test.size());
}

/// The same for the logit of the latent means, without averaging over their variances.
double log_loss_of_means(const Prediction& prediction, const Dataset& test) {
  const Array margins = (2 * test.targets.values.array() - 1) * prediction.latent_mean.array();
  return (-margins).exp().log1p().mean();
}

/// This section must come first, since its child processes must inherit no threads.
void million(Goals& goals) {
  const auto cost_at = [](Index rows) {
    return cost_of([&] {
      const Dataset test = test_rows();
      const auto model = tuned().fit({map_rows(rows)});
      fmt::print("{} rows: test log loss {:.4f}\n", rows,
                 log_loss(model->predict(test.inputs, {}), test));
      std::fflush(stdout);
    });
  };
  const Cost small = cost_at(100'000);
  const Cost large = cost_at(1'000'000);
  fmt::print("tuned and predicted in {:.0f} s and {:.0f} s\n", small.seconds, large.seconds);
  goals.at_most("a million rows: peak memory, GB", large.bytes / 1e9, 3);
  goals.at_most("a million rows: time, relative to 100,000", large.seconds / small.seconds, 12);
}

void accuracy(Goals& goals) {
  const Dataset train = map_rows(3000);
  const Dataset test = test_rows();
  for (const char* inference : {"laplace", "ep"}) {
    const auto found = on_map(inference).fit({train});
    const auto dense = on_map(inference, "dense").fit({train});
    goals.at_most(
        fmt::format("{}, 3000 rows: distance from the dense evidence", inference),
        std::abs(found->summary().log_evidence->value - dense->summary().log_evidence->value), 1);
    const Matrix gaps = found->predict(test.inputs, {}).probabilities() -
                        dense->predict(test.inputs, {}).probabilities();
    goals.at_most("mean distance from the dense probabilities", gaps.cwiseAbs().mean(), 0.005);
  }
  const Dataset more = map_rows(10'000);
  goals.at_most("laplace, 10,000 rows: distance from the dense evidence",
                std::abs(on_map("laplace").evidence(more).value -
                         on_map("laplace", "dense").evidence(more).value),
                6.2);
}

/// At 10,000 rows the goals are GPBoost's figures, and at 100,000 the times are a tenth of its.
void time(Goals& goals) {
  struct Targets {
    Index rows;
    bool with_gradient;
    double evidence, tuning, prediction, log_loss;
  };
  const Dataset test = test_rows();
  for (const Targets& goal : {Targets{10'000, false, 12, 215, 216, 0.5331},
                              Targets{100'000, true, 100, 1100, 100, 0.4770}}) {
    const Dataset train = map_rows(goal.rows);
    const auto fit = [&](const GpOptions& gp) {
      return timed([&, gp] { std::ignore = gp.fit({train, goal.with_gradient}); });
    };
    const auto [unit, laplace, bare, ep] = medians<4>(
        3, {[] { return median(5, [] { return cholesky_seconds(2000); }); }, fit(on_map("laplace")),
            fit(on_map("laplace", "{type: vecchia, estimate_error: false}")), fit(on_map("ep"))});
    fmt::print("{} rows, with U = {:.3f} s\n", goal.rows, unit);
    goals.at_most(goal.with_gradient ? "evidence and gradient, U" : "evidence, U", laplace / unit,
                  goal.evidence);
    goals.at_most("the same without the estimate of its error, U", bare / unit, goal.evidence);
    goals.at_most("ep, relative to laplace", ep / laplace, 4);
    std::unique_ptr<Model> model;
    goals.at_most("tuned fit, U", seconds([&] { model = tuned().fit({train}); }) / unit,
                  goal.tuning);
    Prediction prediction;
    goals.at_most("10,000 predictions with variances, U",
                  seconds([&] { prediction = model->predict(test.inputs, {}); }) / unit,
                  goal.prediction);
    const double averaged = log_loss(prediction, test);
    const double of_means = log_loss_of_means(prediction, test);
    fmt::print("test log loss {:.5f}, and {:.5f} from the latent means alone\n", averaged,
               of_means);
    // GPBoost's probabilities did not finish at 100,000 rows, so its loss is that of its means.
    goals.at_most("test log loss", goal.rows > 10'000 ? of_means : averaged, goal.log_loss);
  }
}

void threads(Goals& /*goals*/) {
  const Dataset train = map_rows(100'000);
  const auto on = [&](int count) {
    return timed([&, count] {
      with_threads(count, [&] { std::ignore = on_map("laplace").fit({train, true}); });
    });
  };
  const auto [one, two] = medians<2>(3, {on(1), on(2)});
  fmt::print("100,000 rows: two threads are {:.2f} times as fast as one\n", one / two);
}

}  // namespace

int main(int count, char** words) {
  return run_sections(
      {words + 1, words + count},
      {{"million", million}, {"accuracy", accuracy}, {"time", time}, {"threads", threads}});
}

}  // namespace gpclab::benchmarks::maps_benchmark
