// Refusals for want of memory. How near the estimates are to the real peaks is a benchmark.
#include "study/fit/memory_need.hpp"

#include <atomic>

#include "gpclab/base/parallel.hpp"
#include "gpclab/model/covariance.hpp"
#include "study/fit/model_file.hpp"
#include "study/plan/method.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

/// White noise, whose matrices have full rank. It counts the entries that are asked of it.
class CountedNoise final : public PairwiseKernel {
 public:
  CountedNoise() : PairwiseKernel(std::vector<Hyperparameter>()) {}

  [[nodiscard]] double covariance(const Point& x, const Point& z,
                                  Parameters /*parameters*/) const override {
    ++entries;
    return x.features()[0] == z.features()[0] ? 1 : 0;
  }

  mutable std::atomic<Index> entries = 0;
};

std::string refusal_of(const std::string& estimator, const TrialRequest& request) {
  return trial_memory(*make<Estimator>(estimator), request).refusal().value_or("");
}

}  // namespace

TEST_CASE("A fit of high rank that memory cannot hold is refused after a glance at its kernel") {
  const Dataset train = two_classes(100'000, 8);
  const MemoryLimit limit(0.4e9);
  CHECK_THAT(run_trial(*make<Estimator>("gp"), {{train}}, {}).error,
             contains("about 240 GB of memory, and there is 400 MB") &&
                 contains("{inference: {type: variational, inducing: 500, batch: 1024}}"));

  // The first sample, of 195 rows, already has too high a rank for this memory.
  const auto kernel = std::make_shared<CountedNoise>();
  CHECK_FALSE(Covariance::likely_rank(Prior(make<Mean>("zero"), kernel, {}), train.inputs));
  CHECK(kernel->entries <= Index{195} * 195);
}

TEST_CASE("A whole kernel matrix needs room for its adjoint too") {
  const Inputs inputs = two_classes(100, 2).inputs;
  const Prior prior(make<Mean>("zero"), std::make_shared<CountedNoise>(), {});
  const MemoryLimit limit(2.5 * sizeof(double) * 100 * 100);
  CHECK(Covariance(prior, inputs, true).is_whole());
  CHECK_THROWS_WITH(Covariance(prior, inputs, true, true), contains("over 0.24 MB"));
}

TEST_CASE("A fit of low rank is let through, and runs alone if tuning may raise its rank") {
  const Dataset train = two_classes(20'000, 2);
  const MemoryLimit limit(2e9);
  with_threads(2, [&] {
    const MemoryNeed tuned = make<Estimator>("gp")->memory({train});
    CHECK_FALSE(tuned.refusal());
    CHECK(tuned.peak_bytes == 3 * 8 * 20e3 * 20e3);
    CHECK(tuned.concurrency() == 1);
    CHECK(make<Estimator>("{type: gp, tune: none}")->memory({train}).concurrency() == 2);
  });
}

TEST_CASE(
    "Joint latent values and predictions that memory cannot hold are refused before the fit") {
  const Dataset train = two_classes(20, 2);
  const Dataset test = two_classes(30'000, 2);
  const auto with = [&](JointRequest joint) {
    return TrialRequest{.fit = {train}, .test = &test, .joint = joint, .becomes_json = true};
  };
  const MemoryLimit limit(2e9);
  CHECK(refusal_of("gp", with({})).empty());
  for (const JointRequest& joint : {JointRequest{.draws = 1}, JointRequest{.prior_draws = 1},
                                    JointRequest{.covariance = true}}) {
    for (const char* model : {"gp", "decision", "{type: gp, tune: cross_validation}"}) {
      CHECK_THAT(refusal_of(model, with(joint)), contains("on fewer test rows"));
    }
    CHECK(refusal_of("one_vs_rest", with(joint)).empty());  // It gives none of them.
  }
  CHECK(refusal_of("{type: gp, inference: orthant}", with({.covariance = true})).empty());
  CHECK_THAT(refusal_of("gp", {.fit = {train}, .test = &train, .joint = {.draws = 1'000'000'000}}),
             contains("fewer draws"));

  const Dataset classes = many_classes(200, 100);
  const Dataset many = many_classes(300'000, 100);
  TrialRequest request{.fit = {classes}, .test = &many};
  CHECK(refusal_of("gaussian_classifier", request).empty());
  request.becomes_json = true;
  CHECK_THAT(refusal_of("gaussian_classifier", request), contains("use 'gpclab predict'"));
}

TEST_CASE("A refusal's advice suits the rows, the features and the classes") {
  const MemoryLimit limit(1e6);
  const char* const rough = "{type: gp, kernel: {type: matern, nu: 0.5}}";
  const Dataset map = two_classes(6000, 2);
  const Dataset table = two_classes(6000, 5);
  const Dataset sectors = many_classes(6000, 4);
  const Dataset few = two_classes(1000, 2);
  CHECK_THAT(refusal_of(rough, {{map}}), contains("{kernel: matern, solver: vecchia}"));
  CHECK_THAT(refusal_of(rough, {{table}}), contains("variational, inducing: 500, batch: 1024}"));
  CHECK_THAT(refusal_of(rough, {{sectors}}), contains("_logit, inducing: 500, batch: 1024}"));
  CHECK_THAT(refusal_of(rough, {{few}}), contains("variational, inducing: 200}"));
}

TEST_CASE("Baselines count encoded features, and name what to use") {
  Dataset train = two_classes(300, 1);
  std::vector<std::string> levels(300);
  std::ranges::generate(levels, [k = 0]() mutable { return fmt::format("level {}", k++ % 100); });
  const auto bytes = [&] { return make<Estimator>("bayesian_linear")->memory({train}).bytes; };
  train.inputs = Inputs({train.inputs.features(), {"x"}, {{"category", levels}}});
  CHECK(bytes() > sizeof(double) * (300 * 100 + 100 * 100));

  const MemoryLimit limit(1e6);
  for (const char* model : {"svm", "least_squares"}) {
    CHECK_THAT(refusal_of(model, {{train}}), contains("{type: variational, inducing: 200}"));
  }
}

TEST_CASE("Cross-validation leaves out a candidate that memory cannot hold") {
  const Dataset train = two_classes(20, 2);
  const auto search = [&](const char* grid) {
    return run_trial(*make<Estimator>(fmt::format(
                         "{{type: cross_validation, estimator: {{tune: none}}, grid: {}}}", grid)),
                     {{train}}, {});
  };
  const MemoryLimit limit(1e6);
  CHECK_THAT(all_warnings(search("{inference: [{type: hmc, samples: 100000}, ep]}")),
             contains("failed at 1 of 2 points; at the first, it would need about 48 MB"));
  CHECK_THAT(search("{inference: [{type: hmc, samples: 100000}]}").error,
             Catch::Matchers::StartsWith("it would need about 48 MB"));
}

TEST_CASE("A model that memory cannot hold is refused before it is restored") {
  const Dataset train = many_classes(200, 3);
  const Scratch scratch;
  const auto load = [&](const std::string& yaml, double bytes) {
    save_model(scratch / "model", *fit_method(yaml, train, nullptr).model,
               {resolve_estimator(Config::parse(yaml), registry()), train, 0}, registry());
    const MemoryLimit limit(bytes);
    return FittedModel::load(scratch / "model", registry(), {}).train().size();
  };
  // One matrix takes 0.32 MB. These hold one for each class, and the kernel matrix.
  for (const char* model : {"{type: gp, likelihood: softmax, inference: laplace, tune: none}",
                            "{type: one_vs_rest, estimator: {tune: none}}"}) {
    CHECK_THROWS_WITH(load(model, 1e6), contains("cannot load the model: it would need about 1.3"));
    CHECK(load(model, 1.5e6) == 200);
  }
  CHECK(load("svm", 0.1e6) == 200);
  CHECK_THROWS_WITH(load("svm", 0.01e6), contains("it would need about"));
}

}  // namespace gpclab::tests
