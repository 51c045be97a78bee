// Training on minibatches, against the sparse methods that take all the rows at once.
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/prior.hpp"
#include "support/fitted.hpp"
#include "support/made_targets.hpp"

namespace gpclab::tests {
namespace {

std::string at_points(const MatrixView& points) {
  std::vector<std::string> rows;
  for (const auto& row : points.rowwise()) {
    rows.push_back(fmt::format("[{}]", fmt::join(row.begin(), row.end(), ", ")));
  }
  return fmt::format("selector: {{type: given, points: [{}]}}", fmt::join(rows, ", "));
}

std::unique_ptr<Model> gp_model(const std::string& options, const Dataset& train) {
  return make<Estimator>(fmt::format("{{type: gp, standardize: false, {}}}", options))
      ->fit({train}, Context().quiet());
}

double reported_bound(const Model& model) { return model.summary().log_evidence.value().value; }

/// The inducing inputs of a sparse model, without their identities.
Matrix inducing_inputs_of(const Model& model) {
  const Matrix saved = model.save().arrays.at("inducing");
  return saved.rightCols(saved.cols() - 1);
}

constexpr const char* kSmallBatches = "batch: 50, min_gain: 1e-5";

}  // namespace

TEST_CASE("A kernel's derivatives in its rows match differences") {
  const auto kernel = make<Kernel>(GENERATE(
      as<std::string>(), "{type: squared_exponential, ard: true}", "{type: matern, nu: 0.5}",
      "matern", "rational_quadratic", "{type: manhattan, ard: true}",
      "{type: sum, terms: [linear, constant]}", "{type: product, terms: [linear, matern]}"));
  // Both sets fill more than one tile.
  const Dataset rows = two_classes(200, 3);
  const Inputs columns = two_classes(210, 3, 2).inputs;
  RandomStream random(3);
  std::vector<Vector> values = kernel->starting_values(rows);
  for (Vector& own : values) {
    own.array() *= (random.normals(own.size(), 1) / 3).array().exp();
  }
  const Prior prior(make<Mean>("zero"), kernel, values);
  const PriorAdjoint::Cross cross{rows.inputs, columns, random.normals(200, 210)};
  std::vector<Vector> gradient = zeros_like(values);
  const Matrix slopes = prior.backpropagate_to_rows(cross, gradient).value();

  const Matrix direction = random.normals(200, 3);
  const auto along = [&](double step) {
    const Inputs moved(rows.inputs.features() + step * direction);
    return prior.cross(moved, columns).cwiseProduct(cross.adjoint).sum();
  };
  CHECK_THAT(slopes.cwiseProduct(direction).sum(), WithinAbs(derivative(along, 1e-6), 1e-5));
  const std::vector<Vector> usual = prior.gradient(rows.inputs, {.crosses = {cross}});
  for (std::size_t k = 0; k < usual.size(); ++k) {
    CHECK(distance(gradient[k], usual[k]) < 1e-9);
  }
}

TEST_CASE("Minibatches reach the optimum of the whole batch, hyperparameters included") {
  const std::string likelihood = GENERATE("probit", "poisson", "gaussian", "ordinal");
  const bool has_row_terms = likelihood == "poisson";
  INFO(likelihood);
  Dataset train = targets_for(likelihood, 300);
  if (has_row_terms) {
    train.targets.weights = Vector::LinSpaced(300, 0.5, 1);
    train.targets.offsets = Vector::LinSpaced(300, -0.2, 0.2);
  }
  const auto fit = [&](const std::string& training) {
    return gp_model(
        fmt::format("likelihood: {}, mean: {}, inference: {{type: variational, {}, {}}}",
                    likelihood, has_row_terms ? "constant" : "zero",
                    at_points(Vector::LinSpaced(7, -2.5, 2.5)), training),
        train);
  };
  const auto whole = fit("");
  const auto batched = fit(kSmallBatches);
  CHECK(batched->summary().status == Status::converged);
  CHECK(reported_bound(*batched) <= reported_bound(*whole) + 1e-3);
  CHECK(reported_bound(*batched) > reported_bound(*whole) - 0.5);
  const Inputs test = points_on_line(9, -1.5, 1.5);
  const Prediction expected = whole->predict(test, Context().quiet());
  const Prediction found = batched->predict(test, Context().quiet());
  const Array sd = expected.latent_variance.array().sqrt();
  CHECK(((found.latent_mean - expected.latent_mean).array() / sd).abs().maxCoeff() < 0.5);
  CHECK((found.latent_variance.array().sqrt() / sd).log().abs().maxCoeff() < 0.1);
}

TEST_CASE("The inducing inputs move to where the whole batch's bound is level") {
  const Dataset train = two_classes(400, 2);
  const auto fit = [&](const std::string& more) {
    return gp_model(
        "tune: none, kernel: {variance: 4, lengthscale: 1.5}, inference: {type: "
        "variational, " +
            more + "}",
        train);
  };
  const auto batched = fit(fmt::format("inducing: 4, {}", kSmallBatches));
  const Matrix moved = inducing_inputs_of(*batched);
  const double top = reported_bound(*fit(at_points(moved)));
  CHECK(reported_bound(*batched) <= top);
  CHECK(reported_bound(*batched) > top - 0.5);
  CHECK(top > reported_bound(*fit("inducing: 4")) + 5);
  for (Index k = 0; k < moved.size(); ++k) {
    for (const double step : {-0.2, 0.2}) {
      Matrix other = moved;
      other(k) += step;
      CHECK(reported_bound(*fit(at_points(other))) < top + 0.1);
    }
  }
}

TEST_CASE("Softmax on minibatches of two classes is logit with twice the variance") {
  const Dataset train = two_classes(300, 1);
  const auto fit = [&](const char* model, double variance, const char* training) {
    return gp_model(
        fmt::format("tune: none, kernel: {{variance: {}, lengthscale: 1}}, {}, {}, {}}}", variance,
                    model, at_points(Vector::LinSpaced(6, -2, 2)), training),
        train);
  };
  const auto logit = fit("likelihood: logit, inference: {type: variational", 6, "");
  const auto softmax = fit("inference: {type: variational_logit", 3, kSmallBatches);
  const double error = softmax->summary().log_evidence->std_error.value();
  CHECK(error < 0.5);
  CHECK_THAT(reported_bound(*softmax), WithinAbs(reported_bound(*logit), 0.2 + 4 * error));
  const Inputs test = points_on_line(9, -2, 2);
  CHECK(distance(softmax->predict(test, {}).probabilities(),
                 logit->predict(test, {}).probabilities()) < 0.02);
}

TEST_CASE("A shared covariance predicts nearly as the full one does, and its draws agree") {
  const Dataset train = many_classes(300, 4);
  const auto fit = [&](const char* training) {
    return gp_model(fmt::format("tune: none, kernel: {{variance: 4, lengthscale: 2}}, inference: "
                                "{{type: variational_logit, {}, {}}}",
                                at_points(train.inputs.features().topRows(10)), training),
                    train);
  };
  const auto shared = fit(kSmallBatches);
  const Inputs test = train.inputs.slice(20, 10);
  const Prediction found = shared->predict(test, {});
  CHECK(distance(found.probabilities(), fit("")->predict(test, {}).probabilities()) < 0.05);
  const Matrix joint = shared->joint(test, {.covariance = true}, {}).covariance;
  CHECK(distance(joint.diagonal(), found.latent_variance.reshaped()) < 1e-9);
}

TEST_CASE("Minibatches give the same bits on any threads, and after saving") {
  const Dataset train = GENERATE(two_classes(600, 3), many_classes(600, 5));
  const std::string options =
      fmt::format("{{inference: {{type: {}, inducing: 20, batch: 300, max_iterations: 3}}}}",
                  train.targets.class_count() > 2 ? "variational_logit" : "variational");
  std::vector<FittedModel> models;
  for (const int threads : {1, 2}) {
    with_threads(threads, [&] { models.push_back(fitted_model(options, train)); });
  }
  const Scratch scratch;
  models[0].save(scratch / "model");
  models.push_back(FittedModel::load(scratch / "model", registry(), Context().quiet()));
  const Inputs test = train.inputs.slice(0, 10);
  const Prediction first = models[0].predict(test, {});
  for (const FittedModel& other : models) {
    CHECK(other.summary().log_evidence->value == models[0].summary().log_evidence->value);
    CHECK(distance(other.predict(test, {}).log_probabilities, first.log_probabilities) == 0);
  }
}

TEST_CASE("Counts in the thousands do not make the steps overshoot") {
  Dataset train = targets_for("poisson", 300);
  train.targets.values = train.targets.values.array().cube();
  const auto bound = [&](const char* training) {
    return log_evidence(fit_gp(fmt::format("tune: none, kernel: {{variance: 9, lengthscale: 1}}, "
                                           "inference: {{type: variational, {}, {}}}",
                                           at_points(Vector::LinSpaced(9, -3, 3)), training),
                               train));
  };
  REQUIRE(train.targets.values.maxCoeff() > 1000);
  CHECK_THAT(bound("batch: 50"), WithinRel(bound(""), 0.01));
}

TEST_CASE("Training that is cut short says so, and keeps to its budget") {
  const Dataset train = two_classes(300, 2);
  const std::string method = "inference: {type: variational, inducing: 10, batch: 50";
  for (const char* tuner : {"evidence", "none"}) {
    const Record record =
        fit_gp(fmt::format("tune: {}, {}, max_iterations: 2}}", tuner, method), train);
    CHECK(record.trial.summary.status == Status::not_converged);
    CHECK_THAT(all_warnings(record), contains("max_iterations (2)"));
  }
  const auto estimator = make<Estimator>("{type: gp, " + method + "}}");
  const auto hurried = estimator->fit(
      {.train = train, .budget = estimator->operations({train}) / 3}, Context().quiet());
  CHECK(hurried->summary().status == Status::not_converged);
  CHECK(hurried->summary().tuning == "the time budget was spent");
  CHECK(hurried->summary().trace.size() <= 4);
}

TEST_CASE("The memory of minibatches hardly grows with the rows, nor their work with the classes") {
  const auto method = make<Inference>("{type: variational_logit, inducing: 500, batch: 1024}");
  CHECK(method->memory({1e6, 26, 1, true}) - method->memory({1e4, 26, 1, true}) <= 8e6);
  CHECK(method->operations({1e5, 100, 1, true}) < 2 * method->operations({1e5, 10, 1, true}));
}

TEST_CASE("Options that do not suit minibatches are refused") {
  const auto [options, message] = GENERATE(table<std::string, std::string>(
      {{"inference: {type: variational, batch: 64}", "needs 'inducing'"},
       {"inference: {type: variational, inducing: 5, min_gain: 0.1}", "needs 'batch'"},
       {"inference: {type: variational, inducing: 5, batch: 64, selector: greedy}", "'greedy'"},
       {"inference: {type: variational_logit, inducing: 5, batch: 64, evidence: prior_bound}",
        "the only evidence"},
       {"likelihood: heteroscedastic, inference: {type: variational, inducing: 5, batch: 64}",
        "one latent function"},
       {"likelihood: {type: softmax, correlated: true}, inference: {type: variational_logit, "
        "inducing: 5, batch: 64}",
        "uncorrelated"}}));
  CHECK_THROWS_WITH(make<Estimator>("{type: gp, " + options + "}"), contains(message));
}

TEST_CASE("Minibatches warn of targets with less noise than their inducing values") {
  Dataset train = two_classes(200, 1);
  train.targets = {train.inputs.features().array().sin()};
  const auto warnings_at = [&](double noise) {
    return all_warnings(fit_gp(
        fmt::format("tune: none, kernel: {{variance: 1}}, likelihood: {{type: gaussian, "
                    "noise_variance: {}}}, "
                    "inference: {{type: variational, inducing: 10, batch: 64, max_iterations: 4}}",
                    noise),
        train));
  };
  CHECK_THAT(warnings_at(1e-7), contains("less noise"));
  CHECK_THAT(warnings_at(1e-2), !contains("less noise"));
}

}  // namespace gpclab::tests
