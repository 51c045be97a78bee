// The estimator that chooses its own model, as an average of Gaussian processes.
#include "gpclab/model/likelihood.hpp"
#include "search.hpp"

namespace gpclab::automatic {
namespace {

class Auto final : public Estimator {
 public:
  explicit Auto(const Options& options)
      : registry_(options.registry()),
        likelihood_(options.has("likelihood") ? options["likelihood"] : Config()),
        seconds_(options["seconds"].number()) {}

  [[nodiscard]] bool honours(TargetColumn /*column*/) const override { return true; }

  void check(const Dataset& data) const override {
    registry_.make<Estimator>(candidates_for(data, likelihoods(data)[0])[0].estimator())
        ->check(data);
  }

  [[nodiscard]] std::vector<Config> candidates(const Dataset& data) const override {
    std::vector<Config> all;
    for (const Config& likelihood : likelihoods(data)) {
      for (const Candidate& candidate : candidates_for(data, likelihood)) {
        const Config resolved = resolve(candidate.estimator());
        all.push_back(resolve(registry_.make<Estimator>(resolved)->completed(resolved, data)));
      }
    }
    return all;
  }

  /// The larger fits that follow a sample are chosen to suit the memory.
  [[nodiscard]] MemoryNeed memory(const FitRequest& request) const override {
    const Comparison comparison =
        search(request, Context().quiet()).of_kernels(likelihoods(request.train)[0]);
    std::vector<Config> estimators;
    for (const Candidate& candidate : comparison.candidates) {
      estimators.push_back(candidate.estimator());
    }
    const Config average =
        Config::map({{"type", Config::plain("average")}, {"estimators", Config::list(estimators)}});
    return registry_.make<Estimator>(average)->memory({comparison.rows});
  }

  [[nodiscard]] double operations(const FitRequest& request) const override {
    return search(request, Context().quiet()).operations();
  }

  [[nodiscard]] std::unique_ptr<Model> fit(const FitRequest& request,
                                           const Context& context) const override {
    if (request.start != nullptr && request.start->configuration.empty()) {
      context.warn("the earlier model was not chosen by 'auto', so its values are not used");
    }
    return search(request, context).run();
  }

  [[nodiscard]] std::unique_ptr<Model> restore(const Dataset& train, const SavedFit& saved,
                                               const Context& context) const override {
    const Config chosen = Config::parse(saved.summary.configuration);
    if (!chosen.is_map() || chosen.at("type").text() != "average") {
      throw InputError("the model that 'auto' chose is missing");
    }
    return registry_.make<Estimator>(chosen)->restore(train, saved, context);
  }

 private:
  [[nodiscard]] std::vector<Config> likelihoods(const Dataset& data) const {
    return likelihood_.is_null() ? likelihoods_for(data.targets) : std::vector{likelihood_};
  }

  [[nodiscard]] Search search(const FitRequest& request, const Context& context) const {
    const double budget =
        std::isfinite(request.budget) ? request.budget : seconds_ * operations_per_second();
    return {likelihoods(request.train), budget, request, registry_, context};
  }

  [[nodiscard]] Config resolve(const Config& estimator) const {
    return registry_.resolve(Option::component<Estimator>("estimator", ""), estimator);
  }

  const Registry& registry_;
  Config likelihood_;
  double seconds_;
};

}  // namespace

void add_auto(Registry& registry) {
  registry.add<Auto>(
      {.name = "auto",
       .description = "An average of Gaussian processes that it chooses by their evidence and "
                      "leave-one-out estimates, for the best probabilities with no settings.",
       .options = {Option::component<Likelihood>(
                       "likelihood",
                       "The likelihood of all its models. By default it is the usual one for "
                       "classes, and the evidence chooses one for counts and real targets."),
                   Option::number("seconds",
                                  "It plans no more work than takes about this long on one "
                                  "thread, by sampling the rows or by sparse models.")
                       .above(0)
                       .by_default("120")},
       .uses = {{"estimator", "average"},
                {"estimator", "subsample"},
                {"solver", "vecchia"},
                {"inference", "laplace"},
                {"inference", "variational"},
                {"inference", "variational_logit"}}});
}

}  // namespace gpclab::automatic
