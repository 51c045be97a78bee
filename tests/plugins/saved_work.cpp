// Single precision and shortened sweeps stay within the errors that they claim, and do save work.
#include <Eigen/LU>
#include <numbers>

#include "../plugins/gp/tuners/bfgs.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/process.hpp"
#include "gpclab/model/site_inference.hpp"
#include "numerics/blas.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

/// The operations of BLAS in some work, on one thread.
double operations_in(const std::function<void()>& work) {
  double count = 0;
  with_threads(1, [&] {
    const double before = blas::operations();
    work();
    count = blas::operations() - before;
  });
  return count;
}

/// The cavities under a solution's sites, from a plain inverse.
LatentMarginals plain_cavities(const Matrix& gram, const NamedArrays& sites) {
  const Array precision = sites.at("precision");
  Matrix system = gram * precision.matrix().asDiagonal();
  system.diagonal().array() += 1;
  const Matrix covariance = system.partialPivLu().solve(gram);
  const Array mean = covariance * sites.at("shift");
  const Array variance = 1 / (1 / covariance.diagonal().array() - precision);
  return {variance * (mean / covariance.diagonal().array() - sites.at("shift").array()), variance};
}

Evaluation evaluate_with(std::shared_ptr<const Solver> solver, const std::string& method,
                         double variance, const Dataset& train) {
  const Process process{make<Mean>("constant"),
                        {make<Kernel>("matern")},
                        make<Likelihood>("probit"),
                        std::move(solver)};
  const ParameterValues values{Vector::Constant(1, 0.3), Vector::Constant(1, variance),
                               Vector::Constant(1, 2)};
  return process.evaluate(*make<Inference>(method), train, values, {.wants_gradient = true}, {});
}

}  // namespace

TEST_CASE("EP's shortened sweeps end within the tolerance of their sites' true marginals") {
  const Index features = GENERATE(2, 4, 16);
  const double variance = GENERATE(1, 30, 1e3, 1e6);
  const double tolerance = GENERATE(1e-4, 1e-7);
  CAPTURE(features, variance, tolerance);
  const Dataset train = two_classes(260, features);
  const std::string method = fmt::format("{{type: ep, tolerance: {}, low_rank: false}}", tolerance);
  const Solution found = infer(method, "probit", variance, 2, train);
  REQUIRE(found.summary.status == Status::converged);
  const LatentMarginals own = found.posterior->leave_one_out().value();
  const LatentMarginals plain = plain_cavities(plain_gram(train, variance, 2), found.warm_start);
  const Array sd = plain.covariance.cwiseSqrt();
  CHECK(((own.means - plain.means).array() / sd).abs().maxCoeff() < tolerance);
  CHECK((own.covariance.array().sqrt() / sd - 1).abs().maxCoeff() < tolerance);
}

TEST_CASE("EP's last short sweep leaves the evidence and the gradient well within the tolerance") {
  const double variance = GENERATE(1, 30);
  const Dataset train = two_classes(400, 4);
  const Evaluation usual = evaluate_with(Solver::dense(), "ep", variance, train);
  const Evaluation tight =
      evaluate_with(Solver::dense(), "{type: ep, tolerance: 1e-10}", variance, train);
  CHECK_THAT(usual.summary.log_evidence->value, WithinAbs(tight.summary.log_evidence->value, 1e-8));
  // These two are the kernel's. Without that sweep, their errors are about the tolerance.
  for (const std::size_t k : {1, 2}) {
    CHECK_THAT(usual.gradient->at(k)[0], WithinRel(tight.gradient->at(k)[0], 5e-5));
  }
}

TEST_CASE("A guide in single precision leads to the same exact evidence as one in double") {
  // Rows that are far apart are independent, so each adds log Φ(0) whatever its label.
  const Dataset near = two_classes(300, 4);
  Matrix features(600, 4);
  features << near.inputs.features(), Vector::LinSpaced(300, 1e3, 1e5).replicate(1, 4);
  const Dataset all{Inputs(features), {near.targets.values.replicate(2, 1), near.targets.classes}};
  const Evidence small = *infer("orthant", "probit", 4, 2, near).summary.log_evidence;
  const Evidence large = *infer("orthant", "probit", 4, 2, all).summary.log_evidence;
  CHECK(*large.std_error <= 0.01);
  CHECK_THAT(large.value + 300 * std::numbers::ln2,
             WithinAbs(small.value, 4 * std::hypot(*small.std_error, *large.std_error)));
}

TEST_CASE("EP's sweeps take under half the operations of full ones") {
  const Dataset train = two_classes(512, 4);
  Index sweeps = 0;
  const double operations = operations_in([&] {
    sweeps = infer("{type: ep, low_rank: false}", "probit", 4, 2, train).summary.iterations;
  });
  // One factorisation and its inverse take n³, and so does each full sweep.
  const double cube = std::pow(512, 3);
  CHECK(operations - cube < static_cast<double>(sweeps) * cube / 2);
}

TEST_CASE("The solver in single precision errs by no more than it says") {
  const std::string method = GENERATE("laplace", "ep");
  const double variance = GENERATE(10, 1000);
  CAPTURE(method, variance);
  const Dataset train = two_classes(300, 4);
  const Evaluation rough = evaluate_with(Solver::single_precision(), method, variance, train);
  const Evaluation exact = evaluate_with(Solver::dense(), method, variance, train);
  // Laplace's method stops at a residual of 1e-3 under this solver.
  const double error = rough.summary.diagnostics.at("rounding") + 1e-3;
  CHECK(error < 0.02);
  CHECK(std::abs(rough.summary.log_evidence->value - exact.summary.log_evidence->value) < error);
  for (std::size_t k = 0; k < exact.gradient->size(); ++k) {
    CHECK(distance(rough.gradient->at(k), exact.gradient->at(k)) < 4 * error);
  }
  const Inputs some = train.inputs.slice(0, 5);
  CHECK(distance(rough.posterior->marginals(some).means, exact.posterior->marginals(some).means) <
        0.02);
}

TEST_CASE("BFGS finds a peak on a bound through noisy values, and ends on exact ones") {
  // Rosenbrock's valley, cut off at x = 0.8, has its highest point at (0.8, 0.64).
  const double noise = GENERATE(0, 1e-4, 0.1);
  RandomStream random(1);
  Index exact_calls = 0;
  const auto objective = [&](const Vector& x, Vector& gradient, bool exact) {
    const double error = exact ? 0 : noise;
    const double gap = x[1] - x[0] * x[0];
    exact_calls += exact ? 1 : 0;
    gradient = Eigen::Vector2d(2 * (1 - x[0]) + 400 * x[0] * gap, -200 * gap);
    gradient.array() += error * (random.uniform() - 0.5);
    return std::optional(ObjectiveValue{
        -std::pow(1 - x[0], 2) - 100 * gap * gap + error * (random.uniform() - 0.5), error});
  };
  const Maximum top = tuners::maximize_by_bfgs(
      {{}, Eigen::Vector2d(-1.2, 1), Eigen::Vector2d(-5, -5), Eigen::Vector2d(0.8, 5), true, 1e-4},
      objective, {});
  CAPTURE(noise, top.evaluations);
  CHECK(top.stop == Maximum::Stop::converged);
  CHECK(distance(top.position, Eigen::Vector2d(0.8, 0.64)) < 1e-3);
  CHECK((exact_calls > 0) == (noise > 1e-3));
}

TEST_CASE("A large dense search finds the optimum of the plain one, in under half the operations") {
  const std::string model = GENERATE("inference: laplace, kernel: {ard: true}", "inference: ep");
  const Dataset train = two_classes(900, 4);
  Record fast;
  Record plain;
  const double fast_operations = operations_in([&] { fast = fit_gp(model, train); });
  // A named solver is taken at its word.
  const double plain_operations =
      operations_in([&] { plain = fit_gp(model + ", solver: dense", train); });
  CAPTURE(model);
  REQUIRE(fast.trial.summary.status == Status::converged);
  CHECK(log_evidence(fast) > log_evidence(plain) - 1e-3);
  CHECK(fast_operations < plain_operations / 2);
  with_threads(8, [&] { CHECK(log_evidence(fit_gp(model, train)) == log_evidence(fast)); });
}

TEST_CASE("Fits that save work give the same bits on any number of threads") {
  const std::string model = GENERATE("inference: laplace", "inference: ep, tune: none",
                                     "inference: {type: orthant, samples: 512}, tune: none",
                                     "inference: {type: variational, inducing: 20}, tune: none");
  CAPTURE(model);
  const Dataset train = two_classes(1200, 8);
  double serial = 0;
  with_threads(1, [&] { serial = log_evidence(fit_gp(model, train)); });
  with_threads(3, [&] { CHECK(log_evidence(fit_gp(model, train)) == serial); });
}

TEST_CASE("The result of a search in single precision is that of its hyperparameters alone") {
  const Dataset train = two_classes(640, 4);
  const Record tuned = fit_gp("inference: ep", train);
  const auto& values = tuned.trial.summary.hyperparameters;
  const Record fixed = fit_gp(
      fmt::format("inference: ep, tune: none, kernel: {{variance: {}, lengthscale: {}}}",
                  named(values, "kernel.variance")[0], named(values, "kernel.lengthscale")[0]),
      train);
  CHECK(log_evidence(fixed) == log_evidence(tuned));
}

TEST_CASE("A start that was given is not moved by a subset of the rows") {
  const Dataset train = two_classes(900, 4);
  const std::string model = "inference: laplace, kernel: {variance: 20, lengthscale: 0.8}";
  const Record first = fit_gp(model + ", tune: none", train);
  CHECK_THAT(fit_gp(model, train).trial.summary.trace.at(0), WithinAbs(log_evidence(first), 0.01));
}

TEST_CASE("A search goes on in double precision where single precision is too rough") {
  const Dataset train = two_classes(640, 4);
  const std::string model = "inference: laplace, kernel: {variance: {value: 1e7, fixed: true}}";
  const Record fast = fit_gp(model, train);
  CHECK(fast.trial.summary.status == Status::converged);
  CHECK(log_evidence(fast) > log_evidence(fit_gp(model + ", solver: dense", train)) - 1e-3);
}

}  // namespace gpclab::tests
