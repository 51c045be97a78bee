// The estimator `auto`, and the components that it is composed of.
#include <atomic>
#include <numeric>

#include "gpclab/model/model_average.hpp"
#include "gpclab/model/split.hpp"
#include "support/fitted.hpp"
#include "support/made_targets.hpp"

namespace gpclab::tests {
namespace {

std::string choices_of(const Summary& summary) {
  return fmt::format("{}", fmt::join(summary.choices, " "));
}

double mean_log_density(const FittedModel& model, const Dataset& test) {
  return log_predictive_densities(model.predict_cases({test.inputs, &test.targets}), test.targets)
      .mean();
}

/// The same classes, with the exponential of twice each feature.
Dataset with_skew(Dataset data) {
  data.inputs = data.inputs.with_features((2 * data.inputs.features()).array().exp());
  return data;
}

void check_reloads(const FittedModel& model, const Inputs& inputs) {
  const Scratch scratch;
  model.save(scratch / "model");
  const FittedModel loaded = FittedModel::load(scratch / "model", registry(), Context().quiet());
  const Context quiet = Context().quiet();
  CHECK(distance(loaded.predict(inputs, quiet).latent_mean,
                 model.predict(inputs, quiet).latent_mean) == 0);
  CHECK(loaded.summary().choices == model.summary().choices);
}

constexpr const char* kFixedKernel = "tune: none, kernel: {variance: 4, lengthscale: 1}";

}  // namespace

TEST_CASE("An average gives the weighted mean of its estimators' probabilities") {
  const Dataset train = many_classes(30, 3);
  const auto probabilities = [&](const std::string& yaml) {
    return fitted_model(yaml, train).predict(train.inputs).probabilities();
  };
  const std::string both = "{type: average, estimators: [{tune: none}, gaussian_classifier]";
  CHECK(distance(probabilities(both + ", weights: [3, 1]}"),
                 0.75 * probabilities("{tune: none}") +
                     0.25 * probabilities("gaussian_classifier")) < 1e-12);
  CHECK_THROWS_WITH(make<Estimator>(both + ", weights: [1]}"), contains("2 weights"));
  CHECK_THROWS_WITH(make<Estimator>(both + ", weights: [1, 0]}"), contains("a positive weight"));
}

TEST_CASE("A warp recovers the logarithm, whichever way the tail lies") {
  const Dataset train = two_classes(200, 2);
  const Dataset test = two_classes(300, 2, 2);
  const double sign = GENERATE(1.0, -1.0);
  const auto skewed = [&](const Dataset& data) {
    Dataset own = with_skew(data);
    own.inputs = own.inputs.with_features(7 + sign * own.inputs.features().array());
    return own;
  };
  const double plain = mean_log_density(fitted_model("gp", train), test);
  const FittedModel model = fitted_model("warped", skewed(train));
  CHECK(mean_log_density(model, skewed(test)) > plain - 0.02);
  CHECK(mean_log_density(fitted_model("gp", skewed(train)), skewed(test)) < plain - 0.05);
  check_reloads(model, skewed(test).inputs);
  // Features without skew stay as they are.
  CHECK(mean_log_density(fitted_model("warped", train), test) == plain);
}

TEST_CASE("Whitening undoes a mixing of the features") {
  const Dataset train = two_classes(300, 2);
  const Dataset test = two_classes(50, 2, 2);
  const auto mixed = [](Dataset data) {
    data.inputs = data.inputs.with_features(data.inputs.features() * Matrix{{1, 100}, {0.5, 0}});
    return data;
  };
  const std::string whitened = fmt::format("{{type: whitened, estimator: {{{}}}}}", kFixedKernel);
  const FittedModel model = fitted_model(whitened, mixed(train));
  CHECK(distance(model.predict(mixed(test).inputs).probabilities(),
                 fitted_model(whitened, train).predict(test.inputs).probabilities()) < 0.02);
  check_reloads(model, mixed(test).inputs);
}

TEST_CASE("A sample keeps the classes' shares, and a row of the rarest") {
  Targets targets{Matrix::Zero(1000, 1), {"a", "b", "c"}};
  targets.values.topRows(300).setOnes();
  targets.values(999, 0) = 2;
  const Vector counts = targets.select(stratified_sample(targets, 101, RandomStream(1))).counts();
  CHECK(counts == Vector{{70, 30, 1}});

  const Dataset train = two_classes(60, 2);
  const FitResult fit = fit_model(Config::parse("{type: subsample, rows: 20}"), {train}, registry(),
                                  {}, Context().quiet());
  CHECK_THAT(fit.warnings.at(0), contains("20 of the 60 rows"));
  CHECK_FALSE(fit.summary.log_evidence.has_value());
  check_reloads(fit.model.value(), train.inputs);
}

TEST_CASE("Calibration scales the latent means by the best factor for leave-one-out") {
  // At so small a variance the model is too unsure.
  const Dataset train = two_classes(150, 2);
  const auto fit = [&](const char* flag) {
    return make<Estimator>(
               fmt::format("{{type: gp, tune: none, kernel: {{variance: 0.3}}, calibrate: {}}}",
                           flag))
        ->fit({train}, {});
  };
  const Prediction held_out = fit("false")->leave_one_out({}).value();
  const auto probabilities = [&](double factor) -> Vector {
    return (factor * held_out.latent_mean.array() / (1 + held_out.latent_variance.array()).sqrt())
        .unaryExpr(&standard_normal_cdf);
  };
  const Vector logs = Vector::LinSpaced(201, -1, 1);
  Index best = 0;
  logs.unaryExpr([&](double u) {
        const Array p = probabilities(std::exp(u));
        return (train.targets.values.array() > 0).select(p, 1 - p).log().sum() - u * u / 0.08;
      })
      .maxCoeff(&best);

  const auto model = fit("true");
  const double factor = model->summary().diagnostics.at("calibration_factor");
  CHECK(factor > 1.1);
  CHECK_THAT(std::log(factor), WithinAbs(logs[best], 0.02));
  CHECK(distance(model->leave_one_out({}).value().probabilities().col(1), probabilities(factor)) <
        1e-12);
  const Inputs one = train.inputs.slice(0, 1);
  const Matrix draws = model->joint(one, {.draws = 4000, .responses = true}, {}).responses;
  CHECK_THAT(draws.col(1).mean(), WithinAbs(model->predict(one, {}).probabilities()(0, 1), 0.005));
}

TEST_CASE("auto warps skewed features, and its configuration gives the same model") {
  const Dataset train = with_skew(two_classes(120, 2));
  const Dataset test = with_skew(two_classes(300, 2, 2));
  const FittedModel model = fitted_model("auto", train);
  CHECK(model.summary().status == Status::converged);
  CHECK_THAT(model.summary().choices.at(0), contains("the logarithms of x1, x2"));
  CHECK(mean_log_density(model, test) > mean_log_density(fitted_model("gp", train), test) + 0.03);
  const FittedModel again = fitted_model(model.summary().configuration, train);
  CHECK(distance(again.predict(test.inputs).log_probabilities,
                 model.predict(test.inputs).log_probabilities) < 1e-12);
  check_reloads(model, test.inputs);
}

TEST_CASE("auto finds a pattern that is a tenth of a map's extent") {
  const Dataset train = read_dataset(source_path("tests/reference/patches.csv"));
  // A model without the pattern has the log evidence -416.
  CHECK(fitted_model("auto", train).summary().log_evidence.value().value > -340);
}

TEST_CASE("auto chooses the likelihood that made the data") {
  constexpr Index kRows = 80;
  RandomStream random(4);
  const Matrix x = Vector::LinSpaced(kRows, -3, 3);
  const Array noise = random.normals(kRows, 1);
  const Array wave = x.array().sin();
  const auto counts = [&](const Array& means) {
    const auto draw = [&](double mean) {  // It counts the arrivals of a Poisson process.
      double count = 0;
      for (double time = -std::log(random.uniform()); time < mean; ++count) {
        time -= std::log(random.uniform());
      }
      return count;
    };
    return Targets{.values = means.unaryExpr(draw), .stated_kind = TargetKind::counts};
  };
  Matrix with_outliers = wave + 0.1 * noise;
  with_outliers(std::vector{10, 37, 61}, 0) = Vector{{6, -5, 7}};
  const std::vector<std::pair<std::string, Targets>> cases{
      {"gaussian", {wave + 0.2 * noise}},
      {"student_t", {with_outliers}},
      {"heteroscedastic", {wave + 0.2 * x.array().exp() * noise}},
      {"poisson", counts((2 + wave).exp())},
      {"negative_binomial", counts((2 + wave + noise).exp())}};
  for (const auto& [likelihood, targets] : cases) {
    const FittedModel model = fitted_model("auto", {Inputs(x), targets, {"y"}});
    CHECK(model.summary().choices.at(0) == "The likelihood is " + likelihood + ".");
  }
}

TEST_CASE("auto fits each kind of target with its roles, from few rows") {
  const std::string kind = GENERATE("gaussian", "binomial", "poisson", "ordinal", "softmax");
  Dataset train = targets_for(kind, 30);
  if (kind == "ordinal") {
    train.targets.stated_kind = TargetKind::ordered_classes;
  }
  if (GENERATE(false, true)) {
    train.targets.weights = Vector::LinSpaced(30, 0, 1);
    train.targets.groups.resize(30);
    std::iota(train.targets.groups.begin(), train.targets.groups.end(), 0);
  }
  INFO(kind);
  const FittedModel model = fitted_model("auto", train);
  CHECK(model.summary().hyperparameter_lower.empty() == !train.targets.classes.empty());
  const Prediction found = model.predict_cases({train.inputs, &train.targets, 0.9});
  CHECK((found.lower.array() <= found.upper.array()).all());
  CHECK(found.lower.rows() == 30);
  check_reloads(model, train.inputs);
}

TEST_CASE("auto keeps to a budget by a sample, and then by a sparse model") {
  Dataset train = two_classes(4000, 6);
  // The sample is likely to lack the last category.
  std::vector<std::string> kinds(4000, "a");
  std::fill_n(kinds.begin(), 1000, "b");
  std::fill_n(kinds.begin(), 2, "c");
  train.inputs = Inputs({.features = train.inputs.features(), .texts = {{"kind", kinds}}});
  const auto estimator = make<Estimator>("{type: auto, seconds: 2}");
  CHECK(estimator->operations({train}) <= 2 * operations_per_second());
  const FittedModel model = fitted_model("{type: auto, seconds: 2}", train);
  CHECK_THAT(choices_of(model.summary()), contains("on a sample of") && contains("sparse, on"));

  const Dataset small{train.inputs.slice(900, 200), train.targets.slice(900, 200)};
  CHECK(mean_log_density(model, train) > mean_log_density(fitted_model("gp", small), train));
  check_reloads(model, small.inputs);
}

TEST_CASE("auto gives a map of many rows to Vecchia's approximation") {
  const Dataset train = two_classes(3200, 2);
  const FittedModel model = fitted_model("{type: auto, seconds: 2}", train);
  CHECK_THAT(choices_of(model.summary()), contains("under Vecchia's approximation"));

  const Dataset test = two_classes(2000, 2, 2);
  const Dataset small{train.inputs.slice(0, 100), train.targets.slice(0, 100)};
  CHECK(mean_log_density(model, test) > mean_log_density(fitted_model("gp", small), test));
}

TEST_CASE("auto compares many classes by sparse models, and trains the best on minibatches") {
  const Dataset train = many_classes(1200, 4);
  const FittedModel model = fitted_model("{type: auto, seconds: 0.5}", train);
  CHECK_THAT(choices_of(model.summary()), contains("minibatches of all the rows"));

  const Inputs some = train.inputs.slice(0, 20);
  const FittedModel again = fitted_model(model.summary().configuration, train);
  CHECK(distance(again.predict(some, {}).latent_mean, model.predict(some, {}).latent_mean) == 0);
  const Dataset small{train.inputs.slice(0, 60), train.targets.slice(0, 60)};
  CHECK(mean_log_density(model, train) > mean_log_density(fitted_model("gp", small), train));
  check_reloads(model, some);
}

TEST_CASE("auto starts from an earlier choice, and so needs fewer evaluations") {
  const Dataset train = two_classes(60, 3);
  const auto estimator = make<Estimator>("auto");
  const auto evaluations = [&](const Summary* start) {
    std::atomic<int> count = 0;
    std::ignore =
        estimator->fit({.train = train, .start = start}, {.on_work = [&](double) { ++count; }});
    return count.load();
  };
  const Summary earlier = estimator->fit({train}, {})->summary();
  CHECK(evaluations(&earlier) < 0.7 * evaluations(nullptr));
}

TEST_CASE("A wrapper stays around the configuration that auto chose") {
  const Dataset train = two_classes(40, 2);
  const FittedModel model =
      fitted_model("{type: decision, estimator: auto, reject_below: 0.8}", train);
  const Matrix labels = model.predict(train.inputs).labels;
  CHECK((labels.array() == kRejected).any());
  CHECK(fitted_model(model.summary().configuration, train).predict(train.inputs).labels == labels);
  check_reloads(model, train.inputs);
}

TEST_CASE("Copies of rows with real targets draw a warning") {
  std::vector<Index> rows(30);
  std::iota(rows.begin(), rows.end(), 0);
  const Dataset once = targets_for("gaussian", 30);
  CHECK_THAT(all_warnings(fit_gp("", once)), !contains("copies"));
  std::iota(rows.begin() + 20, rows.end(), 0);
  CHECK_THAT(all_warnings(fit_gp("", once.select(rows))), contains("10 of the 30 rows are copies"));
}

TEST_CASE("An interrupted auto gives the best model so far") {
  const Dataset train = two_classes(60, 3);
  std::atomic<int> count = 0;
  const Context context{.should_stop_tuning = [&] { return count > 5; },
                        .on_work = [&](double) { ++count; }};
  const auto model = make<Estimator>("auto")->fit({train}, context.quiet());
  CHECK(model->summary().status == Status::not_converged);
  CHECK(count < 20);
  CHECK(model->predict(train.inputs, {}).log_probabilities.allFinite());
}

}  // namespace gpclab::tests
