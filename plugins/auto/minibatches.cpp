#include "minibatches.hpp"

#include <fmt/format.h>

#include "gpclab/model/model_average.hpp"
#include "gpclab/model/tuning_context.hpp"
#include "sizing.hpp"

namespace gpclab::automatic {
namespace {

constexpr const char* kRoughModel = "rough";
constexpr double kNoScore = -std::numeric_limits<double>::infinity();

Config sparse_inference(const Targets& targets, Index inducing, const std::string& training) {
  return Config::parse(fmt::format("{{type: {}, inducing: {}{}}}",
                                   has_many_classes(targets) ? "variational_logit" : "variational",
                                   inducing, training));
}

/// A model that is trained roughly, on `size` times the fewest inducing inputs that tell much.
Candidate for_comparison(const Candidate& candidate, const Targets& targets, Index size) {
  const Index inducing = size * std::clamp<Index>(3 * targets.class_count(), 40, 100);
  return as_sparse(candidate, targets, inducing, std::nullopt)
      .with("inference", sparse_inference(targets, inducing,
                                          fmt::format(", batch: {}, min_gain: 0.02",
                                                      std::max<Index>(256, 2 * inducing))));
}

double log_probability_of(const Dataset& held_out, const Model& model, const Context& context) {
  const Prediction prediction = model.predict(held_out.inputs, context.quiet());
  return weighted_mean(log_predictive_densities(prediction, held_out.targets),
                       held_out.targets.weights);
}

}  // namespace

bool has_many_classes(const Targets& targets) {
  return targets.kind() == TargetKind::classes && targets.class_count() > 2;
}

// Many classes need softmax. No sparse method has the cavities that calibration needs.
Candidate as_sparse(Candidate candidate, const Targets& targets, Index inducing,
                    std::optional<Index> batch) {
  if (has_many_classes(targets) && candidate.gp.find("likelihood") == nullptr) {
    candidate = candidate.with("likelihood", Config::plain("softmax"));
  }
  std::string training;
  if (batch) {
    // With their raised variances, many classes have a bound that rises long after predictions
    // settle.
    training =
        fmt::format(", batch: {}{}", *batch, has_many_classes(targets) ? ", min_gain: 0.01" : "");
  }
  return candidate.uncalibrated().with("inference", sparse_inference(targets, inducing, training));
}

std::vector<Candidate> small_sparse_models(std::vector<Candidate> all, const Targets& targets) {
  Candidate rough = all[0].with("kernel.terms[0]", Config::parse("{type: matern, nu: 0.5}"));
  rough.name = kRoughModel;
  rough.description = "a Matern kernel of smoothness 1/2";
  all.insert(all.begin() + 2, std::move(rough));
  for (Candidate& candidate : all) {
    if (candidate.name == "matern") {
      candidate = candidate.with("kernel.terms[0].nu", Config::plain("1.5"));
    }
    candidate = for_comparison(candidate, targets, 1);
  }
  return all;
}

SparseChoice choose_by_held_out_rows(const std::vector<Fit>& fits, const Dataset& sample,
                                     const Dataset& held_out, const Registry& registry,
                                     const Context& context) {
  const auto score_of = [&](const Fit& fit, double factor) {
    const Candidate larger =
        starting_at(for_comparison(fit.candidate, sample.targets, 3),
                    with_variance_times(fit.summary().hyperparameters, factor), sample, sample)
            .with("tune", Config::plain("none"));
    Member trial{larger.name, registry.make<Estimator>(larger.estimator())};
    if (!stops_tuning(context)) {
      trial.fit({sample}, amid_tuning(context));
    }
    return trial.model ? log_probability_of(held_out, *trial.model, context) : kNoScore;
  };
  SparseChoice choice{fits.data(), 1};
  double best = kNoScore;
  for (const Fit& fit : fits) {
    if (&fit != fits.data() && fit.candidate.name != kRoughModel) {
      continue;
    }
    const auto consider = [&](double factor) {
      const double score = score_of(fit, factor);
      if (score > best) {
        best = score;
        choice = {&fit, factor};
      }
      return score;
    };
    // The score is taken to have one peak, so the factor 1 needs a fit only if 8 beats 64.
    const double middle = consider(8);
    if (consider(64) <= middle) {
      consider(1);
    }
  }
  return choice;
}

std::vector<NamedValue> with_variance_times(std::vector<NamedValue> hyperparameters,
                                            double factor) {
  for (NamedValue& own : hyperparameters) {
    if (own.path == "kernel.terms[0].variance") {
      own.value *= factor;
    }
  }
  return hyperparameters;
}

}  // namespace gpclab::automatic
