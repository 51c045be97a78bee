#include "tuners.hpp"

#include <algorithm>

#include "gpclab/base/parallel.hpp"
#include "integration.hpp"
#include "maximization.hpp"

namespace gpclab::tuners {
namespace {

class MaximumEvidence final : public Tuner {
 public:
  explicit MaximumEvidence(const Options& options)
      : settings_{.restarts = options["restarts"].integer(),
                  .tolerance = options["tolerance"].number(),
                  .max_evaluations = options["max_evaluations"].integer(),
                  .warm_start = options["warm_start"].flag()},
        has_weak_priors_(options.has("priors") && options["priors"].text() == "weak") {}

  [[nodiscard]] TuningCost cost() const override {
    return {.concurrent_inferences = std::min(settings_.restarts + 1, thread_count()),
            .searches = settings_.restarts + 1};
  }
  [[nodiscard]] Tuning tune(const TuningProblem& problem, const Context& context) const override {
    const HyperparameterSpace space =
        has_weak_priors_ ? problem.space.with_weak_priors() : problem.space;
    return maximize_evidence({problem.process, problem.train, space, problem.inference,
                              problem.source, problem.max_evaluations},
                             settings_, context);
  }

 private:
  SearchSettings settings_;
  bool has_weak_priors_;
};

class StartingValues final : public Tuner {
 public:
  [[nodiscard]] TuningCost cost() const override { return {.concurrent_inferences = 0}; }
  [[nodiscard]] Tuning tune(const TuningProblem& problem,
                            const Context& /*context*/) const override {
    return {{{problem.space.values(problem.space.start())}}};
  }
};

class ValuesOfSource final : public Tuner {
 public:
  explicit ValuesOfSource(const Options& options) : source_(options["from"]) {}

  [[nodiscard]] std::optional<Config> source() const override { return source_; }
  [[nodiscard]] TuningCost cost() const override { return {.concurrent_inferences = 0}; }
  [[nodiscard]] Tuning tune(const TuningProblem& problem,
                            const Context& /*context*/) const override {
    return {{{problem.space.inherit(problem.source->hyperparameters)}}};
  }

 private:
  Config source_;
};

}  // namespace

void add_tuners(Registry& registry) {
  registry.add<MaximumEvidence>(
      {.name = "evidence",
       .description = "Maximise the log evidence, plus any log priors.",
       .citation = "Rasmussen and Williams (2006), chapter 5",
       .options = {
           Tuner::with_option(),
           Option::integer("restarts", "The number of further searches, from random starts.")
               .at_least(0)
               .at_most(10'000)
               .by_default("0"),
           Option::number(
               "tolerance",
               "Stop when no entry of the gradient is larger than this. On 600 rows or more, "
               "laplace and ep also stop when less than a tenth of this, and less than 100 times "
               "its square, is left to gain in log evidence. Under the "
               "solver vecchia, or with any named solver on 9000 rows or more, stop "
               "when about this much log evidence is left to gain.")
               .above(0)
               .by_default("1e-3"),
           Option::integer("max_evaluations", "The most evaluations of the evidence in one search.")
               .at_least(1)
               .by_default("500"),
           Option::flag("warm_start", "Start each inference from the result of the one before.")
               .by_default("true"),
           Option::choice("priors",
                          "With 'weak', each hyperparameter without a prior gets one that suits "
                          "the data, so the search ends at the posterior's mode.",
                          {"given", "weak"})}});
  add_integration(registry);
  registry.add<StartingValues>(
      {.name = "none", .description = "Keep the starting values of the hyperparameters."});
  registry.add<ValuesOfSource>(
      {.name = "from",
       .description = "Take the values that another method of the study found on the same split. "
                      "It is written {from: METHOD}.",
       .options = {Option::text("from", "The name of the other method.").required()}});
}

}  // namespace gpclab::tuners
