// The estimates of a fit's work, budgets, and tuning that is asked to stop.
#include <algorithm>
#include <atomic>

#include "gpclab/base/parallel.hpp"
#include "gpclab/model/tuner.hpp"
#include "gpclab/study/fit.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

/// It ignores its allowance, and walks along the first axis for ever.
class Endless final : public Tuner {
 public:
  [[nodiscard]] Tuning tune(const TuningProblem& problem, const Context& context) const override {
    for (Vector point = problem.space.start();; point[0] += 0.5) {
      std::ignore = problem.objective(point, nullptr, context);
    }
  }
};

/// It spends its whole allowance at the start.
class Obedient final : public Tuner {
 public:
  [[nodiscard]] Tuning tune(const TuningProblem& problem, const Context& context) const override {
    for (Index k = 0; k < problem.max_evaluations; ++k) {
      std::ignore = problem.objective(problem.space.start(), nullptr, context);
    }
    return {{{problem.space.values(problem.space.start())}}, true, problem.max_evaluations};
  }
};

std::shared_ptr<const Estimator> budgeted(const std::string& yaml) {
  static const Registry all = [] {
    Registry copy = registry();
    copy.add<Endless>({"endless", ""});
    copy.add<Obedient>({"obedient", ""});
    return copy;
  }();
  return all.make<Estimator>(Config::parse(yaml));
}

double work_of(const std::string& yaml, const Dataset& train) {
  return budgeted(yaml)->operations({train});
}

/// Counts the work that a fit reports, and asks it to stop tuning after that many reports.
struct WorkMeter {
  [[nodiscard]] Context context() {
    return {.should_stop_tuning = [this] { return reports >= patience; },
            .on_work =
                [this](double operations) {
                  total += operations;
                  ++reports;
                }};
  }

  int patience = std::numeric_limits<int>::max();
  std::atomic<int> reports = 0;
  std::atomic<double> total = 0;
};

constexpr const char* kGridOfNine =
    "{type: cross_validation, estimator: {type: gp, tune: none}, folds: 3, metric: log_loss, "
    "grid: {kernel.lengthscale: [0.1, 0.2, 0.4, 0.7, 1, 2, 4, 8, 16]}}";

}  // namespace

TEST_CASE("The estimate of work follows the order of each method") {
  const auto growth = [](const std::string& inference, std::optional<Index> rank) {
    const auto at = [&](double rows) {
      return make<Inference>(inference)->operations({rows, 1, 1, true, [&] { return rank; }});
    };
    return std::log2(at(2e5) / at(1e5));
  };
  for (const char* full : {"ep", "laplace", "exact", "variational"}) {
    CHECK_THAT(growth(full, std::nullopt), WithinAbs(3, 0.05));
  }
  CHECK_THAT(growth("ep", 50), WithinAbs(1, 0.05));
  CHECK_THAT(growth("{type: laplace, low_rank: false}", 50), WithinAbs(3, 0.05));
  CHECK_THAT(growth("{type: variational, inducing: 50}", std::nullopt), WithinAbs(1, 0.05));
}

TEST_CASE("The estimate of a fit allows for its tuning, rank, samples and folds") {
  const Dataset train = two_classes(600, 8);
  const double once = work_of("{type: gp, tune: none}", train);
  CHECK(work_of("{type: gp, solver: dense}", train) > 10 * once);
  // The default search on so many rows takes fewer and cheaper steps.
  CHECK(work_of("gp", train) > 5 * once);
  CHECK(work_of("gp", train) < work_of("{type: gp, solver: dense}", train) / 2);
  CHECK(work_of("{type: gp, kernel: {ard: true}}", train) > 2 * work_of("gp", train));
  CHECK(work_of("{type: gp, tune: {with: laplace}}", train) < work_of("gp", train));
  CHECK(work_of("{type: gp, tune: none, kernel: linear}", train) < once / 10);
  CHECK(work_of("{type: gp, tune: none, inference: {type: orthant, samples: 1e6}}", train) >
        100 * once);
  CHECK(work_of("decision", train) == work_of("gp", train));
  CHECK(work_of(kGridOfNine, train) > 9 * once);
  CHECK(work_of("svm", train) > 0);
}

TEST_CASE("The estimate foresees the rank that tuning will lead to") {
  const Matrix x = RandomStream(1).normals(3000, 2);
  const auto work_on = [&](double frequency) {
    const Vector labels = ((frequency * x.col(0).array()).sin() > 0).cast<double>();
    return work_of("{type: gp, inference: laplace}", {Inputs(x), {labels, {"a", "b"}}, {"y"}});
  };
  CHECK(work_on(5) > 5 * work_on(0.1));
}

TEST_CASE("A tuner that overruns its budget is cancelled, and the model takes its best point") {
  const Dataset train = two_classes(40, 2);
  const double once = work_of("{type: gp, tune: none}", train);
  const auto estimator = budgeted("{type: gp, tune: endless}");
  const FitRequest request{.train = train, .budget = 15 * once};
  WorkMeter meter;
  const Record record = run_trial(*estimator, {request}, meter.context());
  const Summary& summary = record.trial.summary;
  CHECK(summary.status == Status::not_converged);
  CHECK_THAT(all_warnings(record), contains("the time budget was spent"));
  CHECK(estimator->operations(request) <= request.budget);
  CHECK(meter.total + once <= request.budget);
  CHECK(meter.total + 3 * once > request.budget);

  REQUIRE(std::ssize(summary.trace) == meter.reports);
  const double best = std::ranges::max(summary.trace);
  CHECK(best > std::max(summary.trace.front(), summary.trace.back()));
  CHECK(log_evidence(record) == best);
}

TEST_CASE("The best point so far is judged with its prior") {
  const Dataset train = two_classes(40, 2);
  WorkMeter meter{.patience = 6};
  const Record record =
      run_trial(*budgeted("{type: gp, tune: endless, kernel: {variance: {value: 0.1, prior: {type: "
                          "log_normal, median: 0.1, log_sd: 0.01}}}}"),
                {{train}}, meter.context());
  CHECK(named(record.trial.summary.hyperparameters, "kernel.variance")[0] == 0.1);
}

TEST_CASE("A tuner may spend all that it is allowed") {
  const Dataset train = two_classes(20, 2);
  const double budget = GENERATE(5.0, 7.3, 20.0) * work_of("{type: gp, tune: none}", train);
  const auto model =
      budgeted("{type: gp, tune: obedient}")->fit({.train = train, .budget = budget}, {});
  CHECK(model->summary().status == Status::converged);
  CHECK(model->summary().diagnostics.at("tuning_evaluations") > 0);
}

TEST_CASE("A budget gives the same bits on any number of threads, and an ample one changes none") {
  const Dataset train = two_classes(60, 3);
  const auto estimator =
      budgeted(GENERATE(as<std::string>(), "{type: gp, kernel: {ard: true}}", kGridOfNine));
  const auto summary_within = [&](double budget, int threads) {
    Summary summary;
    with_threads(threads, [&] {
      summary = estimator->fit({.train = train, .budget = budget}, Context().quiet())->summary();
    });
    return summary;
  };
  const double whole = estimator->operations({train});
  const Summary hurried = summary_within(whole / 5, 1);
  CHECK(hurried.status == Status::not_converged);
  CHECK(summary_within(whole / 5, 3).log_evidence->value == hurried.log_evidence->value);

  const Summary ample = summary_within(100 * whole, 1);
  CHECK(ample.status == Status::converged);
  CHECK(ample.log_evidence->value ==
        estimator->fit({train}, Context().quiet())->summary().log_evidence->value);
}

TEST_CASE("Tuning that is asked to stop keeps its best point, or else its start") {
  const Dataset train = two_classes(40, 2);
  WorkMeter meter{.patience = GENERATE(0, 3)};
  const Record record = run_trial(*budgeted("gp"), {{train}}, meter.context());
  const Summary& summary = record.trial.summary;
  CHECK(summary.status == Status::not_converged);
  CHECK(summary.tuning == "it was interrupted");
  REQUIRE(std::ssize(summary.trace) == meter.patience);
  const double expected = summary.trace.empty() ? log_evidence(fit_gp("tune: none", train))
                                                : std::ranges::max(summary.trace);
  CHECK_THAT(log_evidence(record), WithinAbs(expected, 1e-6));
}

TEST_CASE("A request to stop the whole fit is not taken for one to stop tuning") {
  WorkMeter meter{.patience = 2};
  Context context = meter.context();
  context.should_stop = context.should_stop_tuning;
  const auto estimator = budgeted(GENERATE(as<std::string>(), "gp", kGridOfNine));
  CHECK_THROWS_AS(estimator->fit({two_classes(30, 2)}, context), Cancelled);
}

TEST_CASE("Cross-validation that is cut short chooses among the points that it finished") {
  const Dataset train = two_classes(45, 2);
  const auto estimator = budgeted(kGridOfNine);
  const auto run = [&](int folds_finished) {
    WorkMeter meter{.patience = folds_finished};
    Summary summary;
    with_threads(
        1, [&] { summary = run_trial(*estimator, {{train}}, meter.context()).trial.summary; });
    CHECK(summary.status == Status::not_converged);
    return summary;
  };
  const Summary none = run(2);
  CHECK(named(none.hyperparameters, "kernel.lengthscale")[0] == 1);
  CHECK_FALSE(none.diagnostics.contains("cross_validation_score"));

  // The first three points that it tries are the fifth, the second and the seventh.
  const Summary three = run(10);
  const Record smaller = fit_method(
      "{type: cross_validation, estimator: {type: gp, tune: none}, folds: 3, metric: log_loss, "
      "grid: {kernel.lengthscale: [0.2, 1, 4]}}",
      train, nullptr);
  CHECK_THAT(three.tuning, contains("interrupted after 3 of 9 points"));
  CHECK(three.diagnostics.at("cross_validation_score") ==
        smaller.trial.summary.diagnostics.at("cross_validation_score"));

  WorkMeter meter;
  const FitRequest request{.train = train, .budget = estimator->operations({train}) / 2};
  const Record record = run_trial(*estimator, {request}, meter.context());
  CHECK_THAT(all_warnings(record), contains("the time budget was spent after 4 of 9 points"));
  CHECK(meter.total < estimator->operations(request));
  CHECK(estimator->operations(request) <= request.budget);
}

TEST_CASE("A single fit records its budget, and says if it cannot keep to it") {
  const Sample sample{two_classes(30, 2)};
  std::optional<double> stated;
  const auto fit = [&](const char* yaml, double seconds) {
    stated.reset();
    return fit_model(Config::parse(yaml), sample, registry(),
                     {.seconds = seconds, .on_start = [&](double work) { stated = work; }},
                     Context().quiet());
  };
  CHECK(fit("gp", 2).summary.diagnostics.at("budget_operations") == 2 * operations_per_second());
  CHECK(stated == work_of("gp", sample.train));
  CHECK_THAT(fit("gp", 1e-9).error, contains("--auto") && contains("inducing"));
  CHECK_FALSE(stated);
  CHECK_THAT(fit("nearest_neighbour", 1e-9).warnings.at(0),
             contains("no account of the time budget"));
  CHECK_THROWS_AS(fit("gp", 0), InputError);
}

}  // namespace gpclab::tests
