// The solver vecchia, against the dense one, differences and plain algebra.
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/solver.hpp"
#include "support/made_map.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

const std::string kRough = "{type: matern, nu: 1.5, variance: 4, lengthscale: 0.1}";
const std::string kWithCovariate =
    "{type: sum, terms: [{type: columns, names: [x1, x2], kernel: " + kRough +
    "}, {type: columns, names: x3, kernel: linear}, constant]}";

/// A map with a covariate. A third of its rows repeat a few places, each with its own covariate.
Dataset survey(Index rows, std::uint64_t seed) {
  const Dataset map = made_map(rows, 0.1, seed);
  Inputs::Columns columns{Matrix(rows, 3)};
  columns.features << map.inputs.features(), RandomStream(seed).normals(rows, 1);
  for (Index i = 0; i < rows; ++i) {
    columns.ids.push_back(i + 10'000 * static_cast<Index>(seed));
    if (i % 3 == 2) {
      columns.features.row(i).head(2) = columns.features.row(i % 4).head(2).eval();
    }
  }
  return {Inputs(columns), map.targets, map.target_names};
}

std::unique_ptr<Model> fit_with_solver(const std::string& options, const std::string& solver,
                                       const Dataset& train) {
  return make<Estimator>(fmt::format("{{type: gp, tune: none, standardize: false, solver: {}, {}}}",
                                     solver, options))
      ->fit({train, true}, Context().quiet());
}

double evidence_of(const Model& model) { return model.summary().log_evidence.value().value; }

}  // namespace

TEST_CASE("With all earlier rows as neighbours vecchia equals the dense solver") {
  const std::string ep = "inference: {type: ep, tolerance: 1e-9}";
  const std::string model = GENERATE_COPY(
      "inference: laplace, likelihood: logit, mean: linear, kernel: " + kRough,
      ep + ", kernel: {variance: 9, lengthscale: [0.1, 0.2, 3]}",
      ep + ", likelihood: poisson, kernel: " + kWithCovariate,
      "inference: laplace, likelihood: student_t, kernel: " + kWithCovariate,
      "inference: {type: posterior_linearisation, tolerance: 1e-9}, kernel: " + kRough,
      "inference: laplace, kernel: {type: sum, terms: [{type: columns, names: [x1, x2], kernel: " +
          kRough + "}, white_noise]}");
  INFO(model);
  Dataset train = survey(150, 1);
  if (model.find("poisson") != std::string::npos || model.find("student") != std::string::npos) {
    train.targets = {train.targets.values};
  }
  const Inputs test = survey(12, 2).inputs;
  const auto found = fit_with_solver(model, "{type: vecchia, neighbours: 150}", train);
  const auto dense = fit_with_solver(model, "dense", train);
  CHECK_THAT(evidence_of(*found), WithinAbs(evidence_of(*dense), 1e-6));
  for (const NamedValue& slope : dense->summary().gradient) {
    INFO(slope.path);
    CHECK(distance(named(found->summary().gradient, slope.path), slope.value) < 1e-6);
  }
  const auto check_alike = [](const Prediction& own, const Prediction& expected) {
    CHECK(distance(own.latent_mean, expected.latent_mean) < 1e-6);
    CHECK(distance(own.latent_variance, expected.latent_variance) < 1e-6);
  };
  check_alike(found->predict(test, {}), dense->predict(test, {}));
  check_alike(found->leave_one_out({}).value(), dense->leave_one_out({}).value());
  CHECK(distance(found->joint(test, {.covariance = true}, {}).covariance,
                 dense->joint(test, {.covariance = true}, {}).covariance) < 1e-6);
}

TEST_CASE("With 20 neighbours vecchia is close to the dense solver on a map") {
  const std::string model = fmt::format(
      "likelihood: logit, kernel: {{type: matern, nu: 1.5, variance: 4, lengthscale: 0.04}}, "
      "inference: {}",
      GENERATE("laplace", "ep"));
  const Dataset train = made_map(900, 0.04, 1);
  const Inputs test = made_map(200, 0.04, 2).inputs;
  const auto found = fit_with_solver(model, "vecchia", train);
  const auto dense = fit_with_solver(model, "dense", train);
  CHECK_THAT(evidence_of(*found), WithinAbs(evidence_of(*dense), 1));
  const auto mean_gap = [](const Prediction& a, const Prediction& b) {
    return (a.probabilities() - b.probabilities()).cwiseAbs().mean();
  };
  CHECK(mean_gap(found->predict(test, {}), dense->predict(test, {})) < 0.005);
  CHECK(mean_gap(found->leave_one_out({}).value(), dense->leave_one_out({}).value()) < 0.005);
  const Matrix joint = found->joint(test, {.covariance = true}, {}).covariance;
  CHECK(distance(joint.diagonal(), found->predict(test, {}).latent_variance) < 1e-8);
  CHECK(Cholesky::of({joint}).has_value());
  const Matrix expected = dense->joint(test, {.covariance = true}, {}).covariance;
  const auto finer = fit_with_solver(model, "{type: vecchia, neighbours: 40}", train);
  CHECK((finer->joint(test, {.covariance = true}, {}).covariance - expected).norm() <
        (joint - expected).norm() / 2);
}

TEST_CASE("The gradient under vecchia is that of its own evidence") {
  check_gradient(
      fmt::format("solver: {{type: vecchia, neighbours: 5}}, kernel: {}, inference: {}",
                  kWithCovariate,
                  GENERATE("{type: laplace, tolerance: 1e-9}", "{type: ep, tolerance: 1e-8}")),
      survey(200, 1), 1e-6);
}

TEST_CASE("vecchia says how far more neighbours move the evidence") {
  Dataset train = made_map(500, 0.1, 1);
  const MatrixView x = train.inputs.features();
  train.targets = {(12 * x.col(0).array()).sin() * (9 * x.col(1).array()).cos() +
                   0.05 * RandomStream(3).normals(500, 1).array()};
  const auto fit = [&](int neighbours) {
    return fit_fixed(
        fmt::format("kernel: {{type: matern, lengthscale: 0.3, variance: 1}}, likelihood: "
                    "{{type: gaussian, noise_variance: 0.0025}}, inference: laplace, "
                    "solver: {{type: vecchia, neighbours: {}}}",
                    neighbours),
        train);
  };
  // Gaussian noise has the same sites under every prior, so the estimate is exact.
  const Record few = fit(6);
  CHECK_THAT(few.trial.summary.diagnostics.at("evidence_gain_more_neighbours"),
             WithinAbs(log_evidence(fit(8)) - log_evidence(few), 1e-5));
  CHECK_THAT(all_warnings(few), contains("6 neighbours are too few"));
  CHECK_FALSE(fit_with_solver("inference: laplace", "{type: vecchia, estimate_error: false}", train)
                  ->summary()
                  .diagnostics.contains("evidence_gain_more_neighbours"));
}

TEST_CASE("The error bar of vecchia's determinant covers that of plain algebra") {
  constexpr Index kRows = 250;
  constexpr int kSeeds = 100;
  const Inputs train = made_map(kRows, 0.1, 1).inputs;
  const Prior prior(make<Mean>("zero"), make<Kernel>("matern"),
                    std::vector<Vector>{Vector{{100}}, Vector{{1}}});
  const auto covariance =
      make<Solver>("{type: vecchia, neighbours: 6}")->covariance({prior, train, false, true}, {});
  Matrix b = Matrix::Identity(kRows, kRows);
  for (Index j = 0; j < kRows; ++j) {
    b.col(j) += *covariance * Vector(Vector::Unit(kRows, j));
  }
  const Vector ones = Vector::Ones(kRows);
  const double truth =
      (covariance->with_sites(ones)->log_determinant() - Cholesky::of({b})->log_determinant()) / 2;
  Array estimates(kSeeds);
  Array errors(kSeeds);
  for (int seed = 0; seed < kSeeds; ++seed) {
    Summary summary;
    REQUIRE(
        covariance->is_accurate({ones, 0 * ones}, summary, Context{RandomStream(seed)}.quiet()));
    estimates[seed] = summary.diagnostics.at("evidence_gain_exact_determinant");
    errors[seed] = summary.diagnostics.at("evidence_gain_exact_determinant_std_error");
  }
  // Eight probes leave 2% of Student's t beyond 3.
  CHECK(((estimates - truth).abs() > 3 * errors).count() <= 6);
  CHECK_THAT(estimates.mean(), WithinAbs(truth, 4 * errors.mean() / std::sqrt(kSeeds)));
  CHECK(std::abs(truth) > 4 * errors.mean() / std::sqrt(kSeeds));
}

TEST_CASE("vecchia gives a very smooth kernel a nugget and says what that does") {
  Dataset train = made_map(700, 0.3, 1);
  const std::string smooth = "inference: laplace, kernel: {variance: 4, lengthscale: 0.2}";
  const auto found = fit_with_solver(smooth, "vecchia", train);
  CHECK(found->summary().diagnostics.at("nugget") > 1e-8);
  CHECK_THAT(evidence_of(*found),
             WithinAbs(evidence_of(*fit_with_solver(smooth, "dense", train)), 2));
  CHECK(fit_with_solver("inference: laplace, kernel: {type: matern, lengthscale: 2}", "vecchia",
                        train)
            ->summary()
            .diagnostics.at("nugget") == 1e-10);

  train.targets = {(4 * train.inputs.features().col(0).array()).sin()};
  CHECK_THAT(
      all_warnings(fit_fixed(
          smooth + ", likelihood: {type: gaussian, noise_variance: 1e-4}, solver: vecchia", train)),
      contains("of each latent variance as noise"));
}

TEST_CASE("vecchia finds neighbours in the kernel's own distances") {
  const Dataset map = made_map(400, 0.1, 1);
  const auto evidence = [&](const std::string& kernel, const Matrix& features) {
    return evidence_of(*fit_with_solver("inference: laplace, kernel: " + kernel,
                                        "{type: vecchia, neighbours: 5}",
                                        {Inputs(features), map.targets}));
  };
  const Matrix x = map.inputs.features();
  const std::string matern = "{type: matern, variance: 4, lengthscale: ";
  CHECK_THAT(evidence(matern + "[8, 0.125]}", x),
             WithinAbs(evidence(matern + "1}", x * Vector{{0.125, 8}}.asDiagonal()), 1e-8));

  // A faint term has little say, however short its length scale.
  Matrix more(400, 3);
  more << x, RandomStream(5).normals(400, 1);
  const std::string place = "{type: columns, names: [x1, x2], kernel: " + matern + "0.1}}";
  CHECK_THAT(evidence("{type: sum, terms: [" + place +
                          ", {type: columns, names: x3, kernel: {type: matern, variance: 1e-20, "
                          "lengthscale: 0.01}}]}",
                      more),
             WithinAbs(evidence(place, more), 1e-3));

  // A far outlier costs the other rows no digits, wherever it stands.
  Matrix with_outlier = x;
  with_outlier.row(0).setConstant(1e9);
  Matrix with_nearer = x;
  with_nearer.row(0).setConstant(1e3);
  CHECK_THAT(evidence(matern + "0.1}", with_outlier),
             WithinAbs(evidence(matern + "0.1}", with_nearer), 1));

  // These places lie on both sides of the date line.
  Matrix degrees = 4 * x.array() - 2;
  degrees.col(0).array() -= 180 * degrees.col(0).array().sign();
  const Eigen::ArrayXXd angles = degrees * std::numbers::pi / 180;
  Eigen::ArrayXXd points(400, 3);
  points << angles.col(1).cos() * angles.col(0).cos(), angles.col(1).cos() * angles.col(0).sin(),
      angles.col(1).sin();
  CHECK_THAT(
      evidence("{type: sphere, longitude: x1, latitude: x2, kernel: " + matern + "40}}", degrees),
      WithinAbs(evidence(matern + "40}", 6371 * points), 1e-8));
}

TEST_CASE("On a grid vecchia keeps its neighbours under a small change of one length scale") {
  Dataset train = made_map(400, 0.1, 1);
  train.inputs = Inputs(Matrix(Matrix::NullaryExpr(400, 2, [](Index i, Index axis) {
    return static_cast<double>(axis == 0 ? i % 20 : i / 20);
  })));
  const auto fit = [&](double step) {
    return fit_with_solver(
        fmt::format(
            "inference: laplace, kernel: {{type: matern, variance: 4, lengthscale: [3, {}]}}",
            3 * std::exp(step)),
        "{type: vecchia, neighbours: 6}", train);
  };
  CHECK_THAT(derivative([&](double step) { return evidence_of(*fit(step)); }),
             WithinAbs(named(fit(0)->summary().gradient, "kernel.lengthscale")[1], 1e-3));
}

TEST_CASE("vecchia takes a few rows and inputs that are all alike") {
  const Index rows = GENERATE(1, 2, 300);
  Dataset train = made_map(rows, 0.1, 1);
  train.inputs = Inputs(Matrix::Ones(rows, 2));
  const Inputs test = made_map(3, 0.1, 2).inputs;
  const std::string model =
      "inference: laplace, kernel: {type: matern, variance: 2, lengthscale: 1}";
  const auto found = fit_with_solver(model, "vecchia", train);
  const auto dense = fit_with_solver(model, "dense", train);
  CHECK_THAT(evidence_of(*found), WithinAbs(evidence_of(*dense), 1e-6));
  CHECK(distance(found->predict(test, {}).probabilities(),
                 dense->predict(test, {}).probabilities()) < 1e-6);
}

TEST_CASE("vecchia gives the same bits on any threads and after saving") {
  const Dataset train = survey(4000, 1);
  const Inputs test = survey(40, 2).inputs;
  const auto estimator = make<Estimator>(
      "{type: gp, tune: none, standardize: false, solver: {type: "
      "vecchia, neighbours: 8}, kernel: " +
      kWithCovariate + "}");
  std::vector<std::shared_ptr<Model>> models;
  for (const int threads : {1, 4}) {
    with_threads(threads, [&] {
      models.push_back(estimator->fit({train, true}, Context().quiet()));
    });
  }
  CHECK(evidence_of(*models[0]) == evidence_of(*models[1]));
  CHECK(models[0]->summary().diagnostics == models[1]->summary().diagnostics);
  CHECK(models[0]->summary().gradient[1].value == models[1]->summary().gradient[1].value);
  const Prediction expected = models[0]->predict(test, {});
  const Prediction restored = estimator->restore(train, models[1]->save(), {})->predict(test, {});
  CHECK(restored.latent_mean == expected.latent_mean);
  CHECK(restored.latent_variance == expected.latent_variance);
}

TEST_CASE("Tuning from a subset of many rows ends at the peak of all of them") {
  const Dataset train = made_map(9000, 0.05, 1);
  const std::string model =
      "likelihood: logit, inference: laplace, standardize: false, solver: {type: "
      "vecchia, neighbours: 8}, kernel: {type: matern, nu: 1.5";
  const Summary tuned = fit_gp(model + "}", train).trial.summary;
  REQUIRE(tuned.status == Status::converged);
  CHECK(tuned.diagnostics.at("tuning_evaluations") < 12);
  // The evidence is lower on all sides, and along the ridge on which v / l³ is constant.
  const double variance = named(tuned.hyperparameters, "kernel.variance")[0];
  const double lengthscale = named(tuned.hyperparameters, "kernel.lengthscale")[0];
  for (const auto& [v, l] : {std::pair{0.03, 0.0}, {-0.03, 0.0}, {0.06, 0.02}, {-0.06, -0.02}}) {
    CHECK(log_evidence(fit_gp(fmt::format("tune: none, {}, variance: {}, lengthscale: {}}}", model,
                                          variance * std::exp(v), lengthscale * std::exp(l)),
                              train)) < tuned.log_evidence->value);
  }
}

}  // namespace gpclab::tests
