#include "search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpclab/base/messages.hpp"
#include "gpclab/base/stopwatch.hpp"
#include "gpclab/model/tuning_context.hpp"
#include "minibatches.hpp"

namespace gpclab::automatic {
namespace {

// These shares of the budget are planned for each step. A comparison may take twice its plan.
constexpr double kShareForLikelihoods = 0.05;
constexpr double kShareForAllRows = 0.4;
constexpr double kShareForSample = 0.2;
constexpr double kShareForSparseModels = 0.025;
constexpr double kShareForEnlarging = 0.5;
constexpr double kShareForVecchia = 0.7;
constexpr double kShareBesideVecchia = 0.1;

// This many rows, or a quarter of them all, choose among sparse models.
constexpr Index kHeldOutRows = 1000;
// That takes about this many times the work of the comparison.
constexpr double kWorkOfHeldOutChoice = 2;

// Integration improves the predictions of numbers from few rows, chiefly through the noise. It did
// not improve those of classes at any size. A composite design takes this many hyperparameters.
constexpr Index kMostRowsToIntegrate = 60;
constexpr Index kMostValuesToIntegrate = 6;
// It takes at most about this many times the work of the comparison.
constexpr double kWorkOfIntegration = 10;

Vector without_limit(std::size_t count) {
  return Vector::Constant(static_cast<Index>(count), std::numeric_limits<double>::infinity());
}

const std::string& name_of(const Fit& fit) { return fit.candidate.name; }

const Table* find_table(const Summary& summary, std::string_view prefix) {
  const auto found = std::ranges::find_if(
      summary.tables, [&](const Table& table) { return table.name.starts_with(prefix); });
  return found != summary.tables.end() ? &*found : nullptr;
}

std::string sentence_on(const Fit& fit) {
  std::vector<std::string> warped;
  if (const Table* const shifts = find_table(fit.summary(), "shift")) {
    for (const auto& entry : shifts->entries) {
      warped.push_back(entry.first);
    }
  }
  return fmt::format("The model '{}' has {:.0f}% of the weight: {}{}.", fit.candidate.name,
                     100 * fit.weight, fit.candidate.description,
                     warped.empty() ? "" : ", and the logarithms of " + list_names(warped, 4));
}

Table table_of(const std::vector<Fit>& fits, const char* name, std::optional<double> Fit::*score) {
  Table table{name};
  for (const Fit& fit : fits) {
    if (const auto& value = fit.*score) {
      table.entries.emplace_back(fit.candidate.name, *value);
    }
  }
  return table;
}

}  // namespace

Comparison Search::of_likelihoods() const {
  std::vector<Candidate> all;
  for (const Config& likelihood : likelihoods_) {
    all.push_back(candidates_for(request_.train, likelihood).front());
    all.back().name = likelihood.text();
  }
  return {all, request_.train, kShareForLikelihoods * budget_, registry_, context_.random};
}

Comparison Search::of_kernels(const Config& likelihood) const {
  const Dataset& train = request_.train;
  const std::vector<Candidate> all = candidates_for(train, likelihood);
  if (needs_minibatches(all[0], train, kShareForEnlarging * budget_, registry_)) {
    return {small_sparse_models(all, train.targets),
            train,
            kShareForSparseModels * budget_,
            registry_,
            context_.random,
            std::min(kHeldOutRows, train.size() / 4)};
  }
  Comparison whole(all, train, kShareForAllRows * budget_, registry_, context_.random);
  return whole.rows.size() == train.size()
             ? whole
             : Comparison(all, train, kShareForSample * budget_, registry_, context_.random);
}

std::vector<Enlarged> Search::enlarge_first(const std::vector<Fit>& fits, const Dataset& sample,
                                            double budget) const {
  const auto within = [&](const Fit& fit, double share) {
    return enlarge(fit.candidate,
                   fit.member.model ? fit.summary().hyperparameters : std::vector<NamedValue>(),
                   sample, request_.train, share * budget, registry_, context_.random);
  };
  // A sample may hide a fine pattern, so Vecchia's approximation is used whichever model won there.
  if (const auto local = std::ranges::find(fits, kModelForVecchia, name_of);
      local != fits.end() && may_suit_vecchia(request_.train)) {
    if (Enlarged own = within(*local, kShareForVecchia / kShareForEnlarging);
        own.candidate.gp.find("solver") != nullptr) {
      Enlarged best = local == fits.begin()
                          ? Enlarged()
                          : within(fits[0], kShareBesideVecchia / kShareForEnlarging);
      return best.is_full ? std::vector{std::move(own), std::move(best)}
                          : std::vector{std::move(own)};
    }
  }
  if (fits.size() > 1 && !fits[0].candidate.is_sparse() && !is_negligible(fits[1])) {
    if (Enlarged first = within(fits[0], 0.5); first.is_full) {
      if (Enlarged second = within(fits[1], 0.5); second.is_full) {
        return {std::move(first), std::move(second)};
      }
    }
  }
  return {within(fits[0], 1)};
}

double Search::operations() const {
  const Comparison kernels = of_kernels(likelihoods_[0]);
  double total = kernels.operations.sum();
  if (likelihoods_.size() > 1) {
    total += of_likelihoods().operations.sum();
  }
  if (kernels.rows.size() < request_.train.size()) {
    if (kernels.candidates[0].is_sparse()) {
      total += kWorkOfHeldOutChoice * kernels.operations.sum();
    }
    std::vector<Fit> unfitted;
    for (const Candidate& candidate : kernels.candidates) {
      unfitted.push_back({.candidate = candidate, .weight = 1});
    }
    for (const Enlarged& own :
         enlarge_first(unfitted, kernels.rows, kShareForEnlarging * budget_)) {
      total += own.operations;
    }
  }
  // Too small a budget hurries the least comparison, and is no reason to refuse.
  return std::min(total, budget_);
}

std::vector<Fit> Search::compare(const Comparison& comparison) const {
  const Vector& work = comparison.operations;
  return fit_all(comparison.candidates,
                 std::isfinite(request_.budget) ? Vector(2 * comparison.budget * work / work.sum())
                                                : without_limit(work.size()),
                 1, {.train = comparison.rows, .start = request_.start}, registry_, context_);
}

Fit Search::choose_likelihood(const Comparison& comparison) {
  // Any other likelihood is slower than the simplest, so it must be clearly better.
  constexpr double kClearGain = 3;
  if (comparison.candidates.size() < likelihoods_.size()) {
    context_.warn(fmt::format("the time budget allowed only {} of the {} likelihoods to be tried",
                              comparison.candidates.size(), likelihoods_.size()));
  }
  const std::vector<Fit> fits = compare(comparison);
  const auto merit = [&](const Fit& fit) {
    if (&fit == fits.data()) {
      return fit.log_evidence.value() + kClearGain;
    }
    return fit.summary().status == Status::converged ? fit.log_evidence.value()
                                                     : -std::numeric_limits<double>::infinity();
  };
  const Fit& best = *std::ranges::max_element(fits, {}, merit);
  summary_.choices.push_back(fmt::format("The likelihood is {}.", best.candidate.name));
  summary_.tables.push_back(table_of(fits, "log evidence by likelihood", &Fit::log_evidence));
  return best;
}

std::vector<Fit> Search::choose_kernels(const Comparison& comparison, const Config& likelihood) {
  std::vector<Fit> fits = compare(comparison);
  weigh(fits, comparison.rows.targets);
  summary_.tables.push_back(table_of(fits, "log evidence by model", &Fit::log_evidence));
  summary_.tables.push_back(
      table_of(fits, "leave-one-out log probability by model", &Fit::leave_one_out));
  std::erase_if(summary_.tables, [](const Table& table) { return table.entries.empty(); });
  if (const std::size_t all = candidates_for(request_.train, likelihood).size();
      comparison.candidates.size() < all) {
    summary_.choices.push_back(fmt::format("The time budget allowed only {} of the {} models.",
                                           comparison.candidates.size(), all));
  }
  return fits;
}

Enlarged Search::enlarge_sparse(const std::vector<Fit>& fits, const Dataset& sample,
                                double budget) {
  const Dataset held_out = rows_outside(sample, request_.train, kHeldOutRows, context_.random);
  const auto [fit, factor] = choose_by_held_out_rows(fits, sample, held_out, registry_, context_);
  summary_.choices.push_back(fmt::format(
      "The model '{}' predicted {} other rows best{}.", fit->candidate.name, held_out.size(),
      factor > 1 ? fmt::format(", with {} times its kernel variance", factor) : ""));
  return enlarge(fit->candidate, with_variance_times(fit->summary().hyperparameters, factor),
                 sample, request_.train, budget, registry_, context_.random);
}

std::vector<Fit> Search::on_all_rows(const std::vector<Fit>& fits, const Dataset& sample) {
  summary_.choices.push_back(fmt::format(
      "To keep within the time budget, the models were compared on a sample of {} rows.",
      sample.size()));
  const double budget = stops_tuning(context_) ? 0 : kShareForEnlarging * budget_;
  std::vector<Candidate> candidates;
  const std::vector<Enlarged> enlarged = fits[0].candidate.is_sparse()
                                             ? std::vector{enlarge_sparse(fits, sample, budget)}
                                             : enlarge_first(fits, sample, budget);
  for (const Enlarged& own : enlarged) {
    if (std::ranges::find(fits, own.candidate.name, name_of)->summary().status !=
        Status::converged) {
      summary_.status = Status::not_converged;
      context_.warn(
          fmt::format("the model '{}' did not converge on the sample", own.candidate.name));
    }
    candidates.push_back(own.candidate);
    summary_.choices.push_back(
        fmt::format("The model '{}' was then {}.", own.candidate.name, own.description));
  }
  Vector budgets = without_limit(candidates.size());
  if (std::isfinite(request_.budget)) {
    std::ranges::transform(enlarged, budgets.begin(), [&](const Enlarged& own) {
      const double share = budget / static_cast<double>(enlarged.size());
      return budget > 0 ? std::max(share, own.operations) : 0;
    });
  }
  std::vector<Fit> whole =
      fit_all(candidates, budgets, budgets.size(), {request_.train}, registry_, context_);
  weigh(whole, request_.train.targets);
  return whole;
}

void Search::integrate(std::vector<Fit>& fits) {
  std::vector<Candidate> candidates;
  for (const Fit& fit : fits) {
    Index values = 0;
    for (const NamedValue& own : fit.summary().hyperparameters) {
      values += own.value.size();
    }
    if (values <= kMostValuesToIntegrate) {
      candidates.push_back(fit.candidate.with("tune", Config::plain("integrate")));
      candidates.back().description += ", with its hyperparameters integrated out";
    }
  }
  if (candidates.empty()) {
    return;
  }
  for (const Fit& mixture : fit_all(candidates, without_limit(candidates.size()), 1,
                                    {request_.train}, registry_, context_)) {
    Fit& fit = *std::ranges::find(fits, mixture.candidate.name, name_of);
    if (mixture.summary().status == Status::converged) {
      fit.candidate = mixture.candidate;
      fit.member = mixture.member;
    }
  }
}

std::unique_ptr<Model> Search::average(const std::vector<Fit>& fits) {
  std::vector<Member> members;
  std::vector<Config> estimators;
  std::vector<Config> weights;
  bool has_relevances = false;
  for (const Fit& fit : fits) {
    members.push_back(fit.member);
    estimators.push_back(fit.candidate.estimator());
    weights.push_back(Config::plain(fmt::format("{:.3f}", fit.weight)));
    summary_.choices.push_back(sentence_on(fit));
    if (const Table* const table = find_table(fit.summary(), "relevance");
        table != nullptr && !std::exchange(has_relevances, true)) {
      summary_.tables.push_back(
          {fmt::format("relevance in the model '{}'", fit.candidate.name), table->entries});
    }
  }
  summary_.log_evidence = fits[0].summary().log_evidence;
  if (!fits[0].summary().hyperparameter_lower.empty()) {  // It is to be that of the comparison.
    summary_.log_evidence = Evidence{fits[0].log_evidence.value()};
  }
  summary_.configuration = Config::map({{"type", Config::plain("average")},
                                        {"weights", Config::list(weights)},
                                        {"estimators", Config::list(estimators)}})
                               .json();
  // The weights are taken as they are written, so that the configuration gives this very model.
  const Vector written =
      Vector::NullaryExpr(std::ssize(weights), [&](Index k) { return weights[k].number(); });
  return average_members(members, written / written.sum(), request_.train.targets, summary_,
                         context_);
}

std::unique_ptr<Model> Search::run() {
  Stopwatch watch;
  Config likelihood = likelihoods_[0];
  std::vector<Fit> fits;
  std::optional<Comparison> last;
  if (likelihoods_.size() > 1) {
    fits = {choose_likelihood(last.emplace(of_likelihoods()))};
    fits[0].weight = 1;
    likelihood = fits[0].candidate.gp.at("likelihood");
  }
  if (fits.empty() || !stops_tuning(context_)) {
    fits = choose_kernels(last.emplace(of_kernels(likelihood)), likelihood);
  }
  const Comparison& comparison = last.value();
  if (comparison.rows.size() < request_.train.size()) {
    fits = on_all_rows(fits, comparison.rows);
  }
  drop_negligible(fits);
  if (comparison.rows.size() == request_.train.size() && request_.train.targets.classes.empty() &&
      request_.train.size() <= kMostRowsToIntegrate &&
      kWorkOfIntegration * comparison.operations.sum() < budget_ && !stops_tuning(context_)) {
    integrate(fits);
  }
  if (stops_tuning(context_)) {
    summary_.status = Status::not_converged;
    summary_.tuning = "it was interrupted";
    context_.warn("the comparison was interrupted, so this is the best of the models so far");
  }
  summary_.tuning_seconds = watch.lap();
  return average(fits);
}

}  // namespace gpclab::automatic
