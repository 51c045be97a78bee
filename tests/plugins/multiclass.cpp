#include <Eigen/LU>

#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/blocks.hpp"
#include "gpclab/numerics/sampling.hpp"
#include "study/method.hpp"
#include "support/bench.hpp"
#include "support/references.hpp"

namespace gpclab::tests {
namespace {

/// Class probabilities under one Gaussian.
Prediction classify(const std::string& likelihood, const Vector& mean, const Matrix& covariance) {
  return make<Likelihood>(likelihood)
      ->predict({}, {mean.transpose(), covariance.reshaped().transpose()});
}

/// The same problem with more classes, all of them out of the running.
Prediction classify_padded(const std::string& likelihood, const Vector& mean,
                           const Matrix& covariance) {
  Vector longer = Vector::Constant(5, -1e5);
  Matrix wider = Matrix::Identity(5, 5);
  longer.head(mean.size()) = mean;
  wider.topLeftCorner(mean.size(), mean.size()) = covariance;
  return classify(likelihood, longer, wider);
}

/// Labels drawn by the model's own definition, from the prior at all the rows. Those draws that
/// match the training labels give the evidence and the last row's class frequencies.
struct PlainDraws {
  PlainDraws(const Dataset& rows, double variance, double lengthscale) {
    constexpr Index kDraws = 2'000'000;
    const Index n = rows.size();
    const Matrix root =
        semidefinite_root(plain_gram(rows, variance, lengthscale) + Matrix::Identity(n, n));
    RandomStream random(5);
    Matrix normals(n, 3);
    for (Index draw = 0; draw < kDraws; ++draw) {
      fill_normal(random, entries(normals));
      Index label = 0;
      Index row = 0;
      for (; row < n; ++row) {
        (root.row(row).lazyProduct(normals)).maxCoeff(&label);
        if (row < n - 1 && label != rows.targets.label(row)) {
          break;
        }
      }
      counts[label] += row == n ? 1 : 0;
    }
    log_evidence = std::log(counts.sum() / kDraws);
  }

  Array counts = Array::Zero(3);
  double log_evidence;
};

}  // namespace

TEST_CASE("Softmax Laplace meets the reference of GPstuff") {
  const PeerCase peer = peer_cases("laplace", "softmax").at(0);
  const Record record = fit_fixed(peer.model("laplace"), peer.train, &peer.test);
  peer.check(record);
  CHECK(distance(infer("laplace", "softmax", 9, 2, peer.train)
                     .posterior->marginals(peer.test.inputs)
                     .covariance,
                 json_matrix(peer.expected.at("latent_covariance"))) < 1e-6);
}

TEST_CASE("Softmax Laplace with a kernel for each class matches dense Newton steps") {
  // Enough rows for conjugate gradients, and for more than one panel of a matrix.
  const Dataset data = many_classes(270, 3);
  const Index n = data.size();
  Matrix k = Matrix::Zero(3 * n, 3 * n);
  Vector y = Vector::Zero(3 * n);
  for (Index c = 0; c < 3; ++c) {
    k.block(c * n, c * n, n, n) =
        plain_gram(data, 2.0 + static_cast<double>(c), 1 + static_cast<double>(c) / 2);
    y.segment(c * n, n) = (data.targets.values.array() == static_cast<double>(c)).cast<double>();
  }
  Vector a = Vector::Zero(3 * n);
  Matrix system;
  double objective = 0;
  for (int iteration = 0; iteration < 9; ++iteration) {
    const Vector f = k * a;
    const Array sums = f.array().exp().reshaped(n, 3).rowwise().sum();
    const Vector p = f.array().exp() / sums.replicate(3, 1);
    const Matrix wk = p.asDiagonal() * (k - Matrix((p.asDiagonal() * k).topRows(n) +
                                                   (p.asDiagonal() * k).middleRows(n, n) +
                                                   (p.asDiagonal() * k).bottomRows(n))
                                                .replicate(3, 1));
    system = Matrix::Identity(3 * n, 3 * n) + wk;
    objective = y.dot(f) - sums.log().sum() - a.dot(f) / 2;
    a += system.partialPivLu().solve(y - p - a);
  }
  const Record record = fit_fixed(
      "inference: laplace, "
      "kernels: [{type: squared_exponential, variance: 2, lengthscale: 1}, {type: "
      "squared_exponential, variance: 3, lengthscale: 1.5}, {type: squared_exponential, variance: "
      "4, lengthscale: 2}]",
      data, &data);
  CHECK(record.trial.summary.diagnostics.at("factorizations") == 1);
  const auto lu = system.partialPivLu();
  CHECK_THAT(log_evidence(record),
             WithinAbs(objective - lu.matrixLU().diagonal().array().abs().log().sum() / 2, 1e-6));
  CHECK(distance(record.trial.prediction.latent_mean.reshaped(), k * a) < 1e-6);
  CHECK(distance(record.trial.prediction.latent_variance.reshaped(),
                 k.cwiseProduct(lu.inverse()).colwise().sum().transpose()) < 1e-6);
}

TEST_CASE("Softmax Laplace at a huge variance takes factors and is two-class Laplace") {
  const Dataset data = two_classes(400, 3);
  const double variance = GENERATE(1e5, 5e6);
  const Record many = fit_fixed(model("laplace", "softmax", variance, "1"), data, &data);
  const Record two = fit_fixed(model("laplace", "logit", 2 * variance, "1"), data, &data);
  CHECK(many.trial.summary.iterations < 40);
  const double factorizations = many.trial.summary.diagnostics.at("factorizations");
  REQUIRE(factorizations > 1);
  REQUIRE(factorizations < static_cast<double>(many.trial.summary.iterations));
  CHECK_THAT(log_evidence(many), WithinAbs(log_evidence(two), 1e-6));
  const bool exact = distance(positive_probability(many), positive_probability(two)) < 1e-6;
  CHECK(exact == (all_warnings(many).find("rounding may move softmax's") == std::string::npos));
}

TEST_CASE("Softmax Laplace warns when its probabilities are too even") {
  const Dataset data = logit_data("iris30.csv");
  for (const double variance : {300.0, 1e6}) {
    const std::string options = model("laplace", "softmax", variance, "2");
    CHECK_THAT(all_warnings(fit_fixed(options, data)), contains("too even"));
    CHECK(fit_fixed(options + ", prediction: map", data).warnings.empty());
  }
  CHECK(fit_fixed(model("laplace", "softmax", 2, "2"), data).warnings.empty());
  CHECK(fit_fixed(model("variational_logit", "softmax", 300, "2"), data).warnings.empty());
}

TEST_CASE("With two classes each many-class method is its two-class relative") {
  const Dataset data = two_classes(40, 2);
  const auto compare = [&](const std::string& many, const std::string& two) {
    const Record a = fit_fixed(many, data, &data);
    const Record b = fit_fixed(two, data, &data);
    CHECK_THAT(log_evidence(a), WithinAbs(log_evidence(b), 1e-7));
    CHECK(distance(positive_probability(a), positive_probability(b)) < 1e-6);
    CHECK(distance(a.trial.leave_one_out->probabilities(), b.trial.leave_one_out->probabilities()) <
          1e-6);
  };
  compare(model("laplace", "softmax", 3), model("laplace", "logit", 6));
  compare(model("{type: ep, tolerance: 1e-9}", "multinomial_probit", 3),
          model("{type: ep, tolerance: 1e-9}", "probit", 3));
}

TEST_CASE("Many-class and variational gradients match differences") {
  const std::string mixed =
      "likelihood: {type: softmax, mixing: [1, 0.3, -0.2, 0.1, 0.8, 0, 0.5, -0.4, 1.2]}, ";
  const std::string rows = "selector: {type: given, rows: [0, 3, 5, 8, 13]}";
  for (const std::string& options : std::vector<std::string>{
           "inference: {type: laplace, tolerance: 1e-10}",
           "inference: {type: laplace, tolerance: 1e-10}, per_class: true",
           "inference: {type: ep, tolerance: 1e-10}",
           "inference: {type: mean_field_probit, tolerance: 1e-10}",
           mixed + "inference: {type: variational_logit, tolerance: 1e-10}",
           fmt::format("{}inference: {{type: variational_logit, tolerance: 1e-10, {}}}", mixed,
                       rows)}) {
    check_gradient(
        options +
            ", mean: {type: constant, value: 0.4}, kernel: {variance: 5, lengthscale: [0.8, 2]}",
        many_classes(20, 3));
  }
  for (const std::string& more : {std::string(), ", " + rows}) {
    for (const char* options :
         {"likelihood: probit, inference: {type: variational", "inference: {type: jaakkola_jordan",
          "likelihood: {type: scaled_probit, gain: 1.7}, inference: {type: variational",
          "likelihood: {type: label_noise, rate: 0.05}, inference: {type: variational"}) {
      check_gradient(fmt::format("{}{}, tolerance: 1e-9}}, mean: {{type: constant, value: 0.4}}, "
                                 "kernel: {{variance: 5, lengthscale: [0.8, 2]}}",
                                 options, more),
                     two_classes(20, 2));
    }
  }
}

TEST_CASE("Multinomial probit's density meets closed forms and has the right slopes") {
  const auto likelihood = make<Likelihood>("multinomial_probit");
  const auto log_density = [&](const Vector& f, double label) {
    return likelihood->log_densities({{Matrix{{label}}}, {}}, f.transpose())[0];
  };
  for (const double gap : {-300.0, -9.0, 0.3, 6.0}) {
    CHECK_THAT(log_density(Eigen::Vector2d(0, gap), 1),
               WithinAbs(log_normal_cdf(gap / std::sqrt(2)), 1e-12 * (1 + gap * gap)));
  }
  CHECK_THAT(log_density(Vector::Zero(26), 7), WithinAbs(-std::log(26), 1e-11));
  const Vector f = 3 * RandomStream(1).normals(5, 1);
  const Vector logs =
      Vector::NullaryExpr(5, [&](Index c) { return log_density(f, static_cast<double>(c)); });
  CHECK_THAT(log_sum_exp(logs), WithinAbs(0, 1e-12));
  const Matrix slopes = likelihood->slopes({{Matrix{{2.0}}}, {}}, f.transpose());
  for (Index c = 0; c < 5; ++c) {
    CHECK_THAT(
        slopes(c),
        WithinAbs(derivative([&](double h) { return log_density(f + h * Vector::Unit(5, c), 2); }),
                  1e-9));
  }
}

TEST_CASE("Class probabilities agree between quadrature and quasi-Monte Carlo even in the tails") {
  const std::string likelihood = GENERATE("softmax", "multinomial_probit");
  const Matrix root = RandomStream(4).normals(3, 4) / 2;
  for (const double variance : {0.0, 1.0, 100.0, 1e6}) {
    INFO(likelihood << " at variance " << variance);
    const Matrix v = variance * root * root.transpose();
    const Vector m = std::sqrt(1 + variance) * Eigen::Vector3d(0.5, 0, -12);
    const Prediction exact = classify(likelihood, m, v);
    CHECK(exact.probability_std_error.size() == 0);
    for (Index c = 0; c < 3 && variance <= 1; ++c) {
      const auto density = make<Likelihood>(likelihood);
      const Targets label{Matrix::Constant(1, 1, static_cast<double>(c))};
      const double plain = on_contrast_grid(m, v, [&](const Vector& f) {
        return std::exp(density->log_densities({label, {}}, f.transpose())[0]);
      });
      CHECK_THAT(exact.probabilities()(c), WithinAbs(plain, 1e-10));
    }
    const Prediction sampled = classify_padded(likelihood, m, v);
    CHECK(sampled.probability_std_error.maxCoeff() < 3e-3);
    CHECK(((sampled.probabilities().leftCols(3) - exact.probabilities()).array().abs() <=
           5 * sampled.probability_std_error.leftCols(3).array() + 1e-12)
              .all());
    CHECK(exact.log_probabilities(2) < -10);
    CHECK_THAT(sampled.log_probabilities(2), WithinAbs(exact.log_probabilities(2), 0.1));
  }
}

TEST_CASE("Probabilities of thirty classes agree with plain sampling") {
  constexpr Index kClasses = 30;
  constexpr Index kDraws = 40'000;
  const std::string likelihood = GENERATE("softmax", "multinomial_probit");
  const double sd = GENERATE(0.3, 3.0, 300.0);
  INFO(likelihood << " at a standard deviation of " << sd);
  RandomStream random(2);
  Matrix root(kClasses, kClasses + 3);
  root << Matrix(Vector::LinSpaced(kClasses, sd / 10, sd).asDiagonal()),
      sd / 2 * random.normals(kClasses, 3);
  const Vector mean = (1 + sd) * random.normals(kClasses, 1);

  // Gaussian noise makes the largest score a probit label, and Gumbel noise a softmax one.
  Matrix noise = random.normals(kClasses, kDraws);
  if (likelihood == "softmax") {
    fill_uniform(random, entries(noise));
    noise = -(-noise.array().log()).log();
  }
  const Matrix scores =
      (product(root, Use::plain, random.normals(root.cols(), kDraws), Use::plain) + noise)
          .colwise() +
      mean;
  Array plain = Array::Zero(kClasses);
  for (const auto& draw : scores.colwise()) {
    Index winner = 0;
    draw.maxCoeff(&winner);
    plain[winner] += 1.0 / kDraws;
  }
  const Prediction found = classify(likelihood, mean, root * root.transpose());
  const Array errors = found.probability_std_error.row(0);
  CHECK(errors.maxCoeff() < 0.03);
  CHECK(((found.probabilities().row(0).transpose().array() - plain).square() <
         25 * (errors.square() + (plain + 2.0 / kDraws) / kDraws))
            .all());
}

TEST_CASE("Integrating over the largest score agrees with the margins on tiny probabilities") {
  RandomStream random(3);
  const Matrix shared = random.normals(12, 2);
  // At the larger scale the scores are nearly of rank 2, as a linear kernel makes them.
  const double scale = GENERATE(1.0, 100.0);
  const Matrix covariance = Matrix(Vector::LinSpaced(12, 1, 20).asDiagonal()) +
                            scale * scale * shared * shared.transpose();
  const Vector mean = Vector::LinSpaced(12, 0, -30 * std::sqrt(scale));
  const Prediction fast = classify("multinomial_probit", mean, covariance);
  const Prediction slow =
      classify("{type: multinomial_probit, max_classes_by_margins: 12}", mean, covariance);
  // Where a class can hardly win at all, the margins have no digits to compare with either.
  const auto resolved =
      (slow.probability_std_error.array() < slow.probabilities().array() / 20).eval();
  const Matrix expected = resolved.select(slow.log_probabilities, 0);
  CHECK(expected.minCoeff() < (scale == 1 ? -15 : -2));
  CHECK(fast.log_probabilities != slow.log_probabilities);
  CHECK(distance(Matrix(resolved.select(fast.log_probabilities, 0)), expected) < 0.3);
  CHECK(distance(fast.probabilities(), slow.probabilities()) < 0.01);
}

TEST_CASE("EP and the orthant samplers agree with plain sampling from the prior on six rows") {
  const Dataset iris = logit_data("iris150.csv");
  const Dataset rows = iris.select(std::vector<Index>{0, 30, 55, 80, 105, 140, 70});
  const Dataset train = rows.select(std::vector<Index>{0, 1, 2, 3, 4, 5});
  const Dataset test = rows.select(std::vector<Index>{6});
  const PlainDraws plain(rows, 4, 2);
  const Array expected = plain.counts / plain.counts.sum();
  const double error = 1 / std::sqrt(plain.counts.sum());
  REQUIRE(error < 0.02);
  const Prediction chains =
      fit_fixed(model("elliptical_slice", "multinomial_probit", 4, "2"), train, &test)
          .trial.prediction;
  for (const char* inference : {"orthant", "{type: orthant_bootstrap, samples: 40000}",
                                "{type: orthant_bootstrap, count: hard, samples: 40000}", "hmc"}) {
    INFO(inference);
    const Record record = fit_fixed(model(inference, "multinomial_probit", 4, "2"), train, &test);
    const Prediction& found = record.trial.prediction;
    CHECK_THAT(log_evidence(record),
               WithinAbs(plain.log_evidence,
                         4 * std::hypot(error, *record.trial.summary.log_evidence->std_error)));
    for (Index c = 0; c < 3; ++c) {
      CHECK_THAT(found.probabilities()(c),
                 WithinAbs(expected[c], 4 * std::hypot(error / 2, found.probability_std_error(c))));
      CHECK_THAT(found.latent_mean(c),
                 WithinAbs(chains.latent_mean(c), 4 * std::hypot(found.latent_mean_std_error(c),
                                                                 chains.latent_mean_std_error(c))));
      CHECK_THAT(found.latent_variance(c),
                 WithinAbs(chains.latent_variance(c),
                           4 * std::hypot(found.latent_variance_std_error(c),
                                          chains.latent_variance_std_error(c))));
    }
  }
  const Record ep = fit_fixed(model("ep", "multinomial_probit", 4, "2"), train, &test);
  CHECK(distance(ep.trial.prediction.probabilities().transpose(), expected.matrix()) < 2 * error);
}

TEST_CASE("Multinomial probit meets the exact iris case with a gradient near EP's") {
  const Dataset iris = read_dataset(source_path("experiments/data/iris.csv"));

  const Record ep = fit_fixed(model("ep", "multinomial_probit", 4, "2"), iris);
  CHECK_THAT(log_evidence(ep), WithinAbs(-30.48026, 1e-5));
  const Record exact = fit_fixed(model("orthant", "multinomial_probit", 4, "2"), iris);
  const double error = exact.trial.summary.log_evidence->std_error.value();
  CHECK(error <= 0.01);
  CHECK_THAT(log_evidence(exact), WithinAbs(-30.1512, 4 * std::hypot(error, 0.0043)));
  for (const char* path : {"kernel.variance", "kernel.lengthscale"}) {
    CHECK_THAT(named(exact.trial.summary.gradient, path)[0],
               WithinRel(named(ep.trial.summary.gradient, path)[0], 0.1));
  }
}

TEST_CASE("Both chains meet the sampled evidence of softmax") {
  const std::string sampler = GENERATE("hmc", "elliptical_slice");
  const Dataset data = logit_data("ring40.csv");
  const Evidence found =
      *fit_fixed(model(sampler, "softmax", 4, "1.2"), data).trial.summary.log_evidence;
  CHECK(found.std_error.value() < 0.1);
  CHECK_THAT(found.value, WithinAbs(-41.4333, 4 * std::hypot(*found.std_error, 0.0046)));
}

TEST_CASE("A model that names no likelihood or inference gets those that suit the classes") {
  const auto choice = [](const std::string& options, const Dataset& data) {
    const auto estimator = make<Estimator>("{type: gp, " + options + "}");
    const Config whole = estimator->completed(Config(), data);
    return whole.at("likelihood").at("type").text() + " " + whole.at("inference").at("type").text();
  };
  CHECK(choice("", two_classes(9, 2)) == "probit ep");
  CHECK(choice("inference: jaakkola_jordan", two_classes(9, 2)) == "logit jaakkola_jordan");
  CHECK(choice("", many_classes(9, 3)) == "multinomial_probit ep");
  CHECK(choice("per_class: true", many_classes(9, 3)) == "multinomial_probit ep");
  for (const char* options : {"likelihood: softmax", "inference: laplace", "tune: {with: laplace}",
                              "likelihood: softmax, per_class: true"}) {
    CHECK(choice(options, many_classes(9, 3)) == "softmax laplace");
  }
  CHECK(choice("inference: hmc", many_classes(9, 3)) == "softmax hmc");
  CHECK(choice("likelihood: probit, per_class: true", two_classes(9, 2)) == "probit laplace");
  CHECK(choice("inference: orthant", many_classes(9, 3)) == "multinomial_probit orthant");
  CHECK_THROWS_WITH(choice("inference: variational", many_classes(9, 3)),
                    contains("variational_logit"));
  CHECK_THROWS_WITH(choice("kernels: [linear, linear]", many_classes(9, 3)),
                    contains("has 3 latent"));

  // The cells' names must depend on the code that the data chose.
  const Study study = Bench().plan("datasets: {iris: iris.csv}\nmethods: {a: gp}");
  CHECK(study.libraries.contains("ep.so"));
  CHECK_FALSE(study.libraries.contains("laplace.so"));
}

TEST_CASE("A grid over the inference or the likelihood gets the other to suit each point") {
  const Dataset data = many_classes(30, 4);
  for (const char* grid : {"inference: [laplace, variational_logit]", "likelihood: [softmax]",
                           "inference.tolerance: [0.001], likelihood: [softmax]"}) {
    const auto estimator = make<Estimator>(
        fmt::format("{{type: cross_validation, estimator: {{tune: none}}, grid: {{{}}}}}", grid));
    const Config whole = estimator->completed(
        resolve_estimator(Config::parse("{type: cross_validation, estimator: {tune: none}}"),
                          registry()),
        data);
    CHECK(whole.at("estimator").find("likelihood") == nullptr);
    for (const Config& candidate : estimator->candidates(data)) {
      CHECK(candidate.at("likelihood").at("type").text() == "softmax");
    }
  }
}

TEST_CASE("A follower is told when the defaults give it another likelihood than its source") {
  const Dataset data = many_classes(20, 3);
  const Summary source = fit_fixed("", data).trial.summary;
  const auto warnings = [&](const std::string& options) {
    return all_warnings(run_trial(*make<Estimator>("{type: gp, tune: {from: a}, " + options + "}"),
                                  {{.train = data, .source = &source}}, {}));
  };
  CHECK_THAT(warnings("inference: laplace"), contains("under the likelihood 'multinomial_probit'"));
  CHECK(warnings("inference: laplace, likelihood: softmax").empty());
  CHECK(warnings("inference: mean_field_probit").empty());
}

TEST_CASE("one_vs_rest scales the probabilities of separate two-class fits") {
  const Dataset data = many_classes(40, 3);
  const Record record =
      run_trial(*make<Estimator>("{type: one_vs_rest, estimator: {inference: laplace}}"),
                {{data}, &data, true}, {});
  Matrix own(40, 3);
  for (Index c = 0; c < 3; ++c) {
    const Dataset binary{
        data.inputs,
        {(data.targets.values.array() == static_cast<double>(c)).cast<double>(), {"0", "1"}}};
    const Record single = fit_gp("inference: laplace", binary, &binary);
    own.col(c) = positive_probability(single);
    CHECK(named(record.trial.summary.hyperparameters,
                fmt::format("classes[{}].kernel.variance", c)) ==
          named(single.trial.summary.hyperparameters, "kernel.variance"));
  }
  CHECK(distance(record.trial.prediction.probabilities(),
                 own.rowwise().sum().cwiseInverse().asDiagonal() * own) < 1e-12);
  CHECK_FALSE(record.trial.summary.log_evidence);
  CHECK(record.trial.leave_one_out->log_probabilities.cols() == 3);

  const Results linked = Bench().run(R"(
datasets: {iris: iris.csv}
split: {type: holdout}
methods: {a: one_vs_rest, b: {type: one_vs_rest, estimator: {inference: laplace, tune: {from: a}}}})");
  CHECK(linked.count(Status::converged) == 2);
}

TEST_CASE("Many-class predictions are the same bits on any number of threads and in any batch") {
  const Dataset data = many_classes(300, 4);
  const Dataset one = data.select(std::vector<Index>{299});
  for (const char* inference :
       {"laplace", "{type: variational_logit, inducing: 6, selector: greedy}"}) {
    const auto on = [&](int threads, const Dataset& test) {
      Matrix logs;
      with_threads(threads, [&] {
        logs = fit_gp(model(inference, "softmax", 3) + ", tune: none", data, &test)
                   .trial.prediction.log_probabilities;
      });
      return logs;
    };
    const Matrix serial = on(1, data);
    REQUIRE(serial.rows() == 300);
    CHECK(serial == on(8, data));
    CHECK(distance(serial.bottomRows(1), on(2, one)) < 1e-10);
  }
}

}  // namespace gpclab::tests
