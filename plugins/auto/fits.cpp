#include "fits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpclab/model/model_average.hpp"
#include "gpclab/model/tuning_context.hpp"
#include "gpclab/numerics/special.hpp"

namespace gpclab::automatic {
namespace {

void score(Fit& fit, const Targets& train, const Context& context) {
  if (const auto& evidence = fit.summary().log_evidence) {
    fit.log_evidence = evidence->value;
  }
  const auto held_out = train.has(TargetColumn::groups)
                            ? std::nullopt
                            : fit.member.model->leave_one_out(context.quiet());
  if (!held_out) {
    return;
  }
  if (Vector rows = log_predictive_densities(*held_out, train); rows.allFinite()) {
    fit.leave_one_out = train.total_weight() * weighted_mean(rows, train.weights);
    fit.held_out = std::move(rows);
  }
}

/// Posterior probabilities would give nearly all the weight to one model. None of the models is
/// true, and each was tuned on these rows, so a power of them predicts better.
Vector evidence_weights(const std::vector<Fit>& fits) {
  constexpr double kPower = 0.25;
  const Vector logs = Vector::NullaryExpr(
      std::ssize(fits), [&](Index k) { return kPower * fits[k].log_evidence.value(); });
  return (logs.array() - log_sum_exp(logs)).exp();
}

/// These maximise the leave-one-out log probability of the mixture (Yao et al. 2018), with one row
/// added in favour of each model. Expectation maximisation finds them.
Vector stacking_weights(const std::vector<Fit>& fits, const Targets& train) {
  constexpr int kSteps = 200;
  Matrix densities(train.size(), std::ssize(fits));
  for (Index k = 0; k < densities.cols(); ++k) {
    densities.col(k) = fits[k].held_out;
  }
  densities = (densities.colwise() - Vector(densities.rowwise().maxCoeff())).array().exp();
  const Vector rows = Vector::NullaryExpr(train.size(), [&](Index i) { return train.weight(i); });
  Vector weights = Vector::Ones(densities.cols());
  for (int step = 0; step < kSteps; ++step) {
    const Vector shares = densities.transpose() * rows.cwiseQuotient(densities * weights);
    weights = weights.array() * shares.array() + 1;
    weights /= weights.sum();
  }
  return weights;
}

}  // namespace

std::vector<Fit> fit_all(const std::vector<Candidate>& candidates, const Vector& budgets,
                         Index least, const FitRequest& request, const Registry& registry,
                         const Context& context) {
  std::vector<Member> members;
  for (Index k = 0; const Candidate& candidate : candidates) {
    members.push_back(
        {candidate.name, registry.make<Estimator>(candidate.estimator()), budgets[k++]});
  }
  std::vector<Fit> fits(members.size());
  const Context inner = amid_tuning(context);
  for_each_member(members, request, [&](Index k) {
    if (k >= least && stops_tuning(context)) {
      return;
    }
    context.progress(fmt::format("the model '{}', {} of {}, on {} rows", members[k].name, k + 1,
                                 members.size(), request.train.size()));
    fits[k] = {candidates[k], members[k]};
    fits[k].member.fit(request, inner);
    if (fits[k].member.model) {
      score(fits[k], request.train.targets, inner);
    }
  });
  if (std::ranges::none_of(fits, [](const Fit& fit) { return fit.member.model != nullptr; })) {
    throw NumericalError("every model failed; in the first, " + fits[0].member.failure);
  }
  for (const Fit& fit : fits) {
    if (!fit.member.failure.empty()) {
      context.warn(
          fmt::format("the model '{}' is left out, since {}", fit.member.name, fit.member.failure));
    }
  }
  std::erase_if(fits, [](const Fit& fit) { return !fit.member.model; });
  return fits;
}

void weigh(std::vector<Fit>& fits, const Targets& train) {
  // A warp that finds nothing to change gives the same model a second time.
  for (auto fit = fits.begin(); fit != fits.end();) {
    const bool is_repeat = std::ranges::find(fits, fit->log_evidence, &Fit::log_evidence) != fit;
    fit = is_repeat ? fits.erase(fit) : fit + 1;
  }
  if (fits.size() == 1) {
    fits[0].weight = 1;
    return;
  }
  Vector weights = evidence_weights(fits);
  if (std::ranges::all_of(fits, [](const Fit& fit) { return fit.leave_one_out.has_value(); })) {
    // The evidence takes a weight above 1 for repeated rows, and favours models that memorise them.
    const double share = (train.weights.array() > 1).any() ? 0 : 0.5;
    weights = share * weights + (1 - share) * stacking_weights(fits, train);
  }
  for (Index k = 0; Fit & fit : fits) {
    fit.weight = weights[k++];
  }
  std::ranges::stable_sort(fits, std::greater(), &Fit::weight);
}

bool is_negligible(const Fit& fit) {
  constexpr double kLeastWeight = 0.03;
  return fit.weight < kLeastWeight;
}

void drop_negligible(std::vector<Fit>& fits) {
  std::erase_if(fits, is_negligible);
  double total = 0;
  for (const Fit& fit : fits) {
    total += fit.weight;
  }
  for (Fit& fit : fits) {
    fit.weight /= total;
  }
}

}  // namespace gpclab::automatic
