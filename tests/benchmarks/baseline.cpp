// Tuned fits beside those of release 0.1.0, whose program GPCLAB_BASELINE names. The two take
// turns, on one thread. tests/benchmarks/compare builds that release.
//
//   benchmark_baseline [laplace] [ep]
#include "base/process.hpp"
#include "gpclab/numerics/special.hpp"
#include "study/store/record_json.hpp"
#include "workload.hpp"

namespace gpclab::benchmarks::baseline_benchmark {
namespace {

/// Five of the eight features matter, on different scales.
Dataset waves(Index rows) {
  RandomStream random(1);
  const Matrix features = random.normals(rows, 8);
  const auto label = [&](Index i) {
    const Vector x = features.row(i);
    const double f = 3 * std::sin(1.5 * x[0]) + 2 * x[1] * x[2] + x[3] + (x[4] * x[4] - 1) / 2;
    return std::log(random.uniform()) < log_sigmoid(f) ? 1.0 : 0.0;
  };
  return {Inputs(features), {Vector::NullaryExpr(rows, label), {"a", "b"}}, {"label"}};
}

void compare(Goals& goals, const char* name, const Dataset& data, const GpOptions& gp) {
  const char* const baseline = std::getenv("GPCLAB_BASELINE");
  if (baseline == nullptr) {
    throw InputError("GPCLAB_BASELINE must name the program of release 0.1.0");
  }
  TemporaryFolder folder;
  const std::string train = write_table(folder / "train.csv", data);
  const std::string config = folder.write("model.yaml", gp.yaml());
  const auto fit_with = [&](const std::string& path, Json& answer) {
    return [&, path] {
      answer = parse_json(
          run_program({path, "fit", train, "--config", config, "--threads", "1", "--json"}).output);
      return answer.at("seconds").at("fit").get<double>();
    };
  };
  Json before;
  Json now;
  const auto [old_time, new_time] =
      medians<2>(3, {fit_with(baseline, before), fit_with(program(), now)});
  const auto evidence = [](const Json& answer) -> double {
    return answer.at("log_evidence").at("value");
  };
  const auto evaluations = [](const Json& answer) -> double {
    return answer.at("diagnostics").at("tuning_evaluations");
  };
  fmt::print("{}, {}: {:.2f} s and {} evaluations, against {:.2f} s and {}\n", name, gp.kernel,
             new_time, evaluations(now), old_time, evaluations(before));
  goals.at_least("speed, relative to the release", old_time / new_time, 2);
  goals.at_least("log evidence, minus the release's", evidence(now) - evidence(before), -1e-3);
}

void tuned_fits(Goals& goals, const char* method) {
  for (const char* ard : {"false", "true"}) {
    const auto kernel = fmt::format("{{lengthscale: 4, variance: 9, ard: {}}}", ard);
    compare(goals, "overlapping classes", overlapping_classes(2000),
            {method, "probit", kernel, "evidence"});
    compare(goals, "waves", waves(2000),
            {method, "probit", fmt::format("{{ard: {}}}", ard), "evidence"});
  }
}

}  // namespace

int main(int count, char** words) {
  return run_sections({words + 1, words + count},
                      {{"laplace", [](Goals& goals) { tuned_fits(goals, "laplace"); }},
                       {"ep", [](Goals& goals) { tuned_fits(goals, "ep"); }}});
}

}  // namespace gpclab::benchmarks::baseline_benchmark
