#include "sizing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpclab/model/split.hpp"
#include "minibatches.hpp"

namespace gpclab::automatic {
namespace {

constexpr Index kFewestRows = 100;
// More rows than this seldom change which model is best.
constexpr Index kMostRows = 5000;
constexpr Index kFewestInducing = 25;
constexpr Index kMostInducing = 2000;
constexpr Index kLeastBatch = 512;
// With more features than this, a row's nearest neighbours no longer screen it from the others.
constexpr Index kMostFeaturesForVecchia = 4;

/// These are the rows that the estimator `subsample` takes with the same stream.
Dataset sample_of(const Dataset& train, Index size, const RandomStream& random) {
  return size < train.size() ? train.select(stratified_sample(train.targets, size, random)) : train;
}

/// The work of a fit, which is infinite if it would not fit in memory.
double work_of(const Candidate& candidate, const Dataset& data, const Registry& registry) {
  const auto estimator = registry.make<Estimator>(candidate.estimator());
  return estimator->memory({data}).refusal() ? std::numeric_limits<double>::infinity()
                                             : estimator->operations({data});
}

/// Nearly the largest size whose work is within the budget, or else `least`. It is the last size
/// that `work` is asked about. No work grows faster than the cube of its size.
Index affordable_size(Index least, Index most, double budget,
                      const std::function<double(Index)>& work) {
  for (Index size = most;;) {
    const double needed = work(size);
    if (needed <= budget || size <= least) {
      return size;
    }
    const double factor = std::isfinite(needed) ? 0.95 * std::cbrt(budget / needed) : 0.7;
    size = std::max(least, static_cast<Index>(factor * static_cast<double>(size)));
  }
}

/// A category that the sample lacks gets the geometric mean of the other length scales.
Vector for_features(const Vector& scales, const std::vector<std::string>& own,
                    const std::vector<std::string>& wanted) {
  return Vector::NullaryExpr(std::ssize(wanted), [&](Index j) {
    const Index k = std::ranges::find(own, wanted[j]) - own.begin();
    return k < scales.size() ? scales[k] : std::exp(scales.array().log().mean());
  });
}

bool accepts(const Candidate& candidate, const Dataset& data, const Registry& registry) {
  try {
    registry.make<Estimator>(candidate.estimator())->check(data);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// The candidate under Vecchia's approximation, if that suits it and the data.
std::optional<Candidate> under_vecchia(const Candidate& candidate, const Dataset& train,
                                       const Registry& registry) {
  if (candidate.name != kModelForVecchia || !may_suit_vecchia(train)) {
    return std::nullopt;
  }
  const Candidate own = candidate.uncalibrated().with("solver", Config::plain("vecchia"));
  return accepts(own, train, registry) ? std::optional(own) : std::nullopt;
}

/// A full fit to as many rows as the budget allows.
Enlarged on_larger_sample(const Candidate& candidate,
                          const std::vector<NamedValue>& hyperparameters, const Dataset& sample,
                          const Dataset& train, double budget, const Registry& registry,
                          const RandomStream& random) {
  Enlarged part;
  const Index rows = affordable_size(sample.size(), train.size() - 1, budget, [&](Index size) {
    const Dataset some = sample_of(train, size, random);
    part.candidate =
        starting_at(candidate, hyperparameters, sample, some).with("tune", Config::plain("none"));
    return part.operations = work_of(part.candidate, some, registry);
  });
  part.candidate.wrappers.push_back(
      Config::parse(fmt::format("{{type: subsample, rows: {}}}", rows)));
  part.description =
      fmt::format("fitted to {} of the rows, with the sample's hyperparameters", rows);
  return part;
}

/// A sparse fit to all the rows, with as many inducing inputs as the budget allows. It is trained
/// on minibatches if the likelihood allows that, and is then tuned again if `candidate` is.
std::optional<Enlarged> on_inducing_inputs(const Candidate& candidate, const Dataset& train,
                                           double budget, const Registry& registry) {
  const Targets& targets = train.targets;
  const auto batched = [&](Index inducing) {
    // A step's work on its rows should outweigh that on the matrices of the inducing inputs.
    return as_sparse(candidate, targets, inducing, std::max(kLeastBatch, 2 * inducing));
  };
  const auto whole = [&](Index inducing) {
    return as_sparse(candidate.with("tune", Config::plain("none")), targets, inducing, {});
  };
  const bool has_batches = accepts(batched(kFewestInducing), train, registry);
  if (!has_batches && !accepts(whole(kFewestInducing), train, registry)) {
    return std::nullopt;
  }
  // Inducing inputs gain little beyond a few times the root of the number of rows.
  const Index most = std::min(kMostInducing, static_cast<Index>(5 * std::sqrt(train.size())));
  Enlarged sparse;
  const Index inducing = affordable_size(kFewestInducing, most, budget, [&](Index size) {
    sparse.candidate = has_batches ? batched(size) : whole(size);
    return sparse.operations = work_of(sparse.candidate, train, registry);
  });
  sparse.description =
      fmt::format("sparse, on {} inducing inputs and {}, {}", inducing,
                  has_batches ? "minibatches of all the rows" : "all the rows",
                  sparse.candidate.gp.at("tune").is_map() ? "and tuned again"
                                                          : "with the sample's hyperparameters");
  return sparse;
}

}  // namespace

Candidate starting_at(Candidate candidate, const std::vector<NamedValue>& hyperparameters,
                      const Dataset& sample, const Dataset& train) {
  for (auto [path, values, is_list] : hyperparameters) {
    if (is_list && path.ends_with("lengthscale")) {
      values = for_features(values, encoded_features(sample), encoded_features(train));
    }
    std::vector<Config> numbers(values.size());
    std::ranges::transform(values, numbers.begin(), [](double value) {
      return Config::plain(fmt::format("{:.5g}", value));
    });
    candidate = candidate.with(path + ".value", is_list ? Config::list(numbers) : numbers[0]);
  }
  return candidate;
}

bool may_suit_vecchia(const Dataset& train) {
  return train.inputs.text_names().empty() && train.inputs.dimension() <= kMostFeaturesForVecchia &&
         !has_many_classes(train.targets);
}

bool needs_minibatches(const Candidate& candidate, const Dataset& train, double budget,
                       const Registry& registry) {
  constexpr Index kFewestForMinibatches = 1000;
  return has_many_classes(train.targets) && train.size() >= kFewestForMinibatches &&
         accepts(as_sparse(candidate, train.targets, kFewestInducing, kLeastBatch), train,
                 registry) &&
         work_of(candidate.with("tune", Config::plain("none")), train, registry) > budget;
}

Dataset rows_outside(const Dataset& sample, const Dataset& train, Index most,
                     const RandomStream& random) {
  std::vector<Index> taken = stratified_sample(train.targets, sample.size(), random);
  std::ranges::sort(taken);
  std::vector<Index> rows = random.fork("held out").permutation(train.size());
  std::erase_if(rows, [&](Index row) { return std::ranges::binary_search(taken, row); });
  return train.select(std::span(rows).first(std::min(most, std::ssize(rows))));
}

Comparison::Comparison(std::vector<Candidate> all, const Dataset& train, double planned,
                       const Registry& registry, const RandomStream& random, Index held_out)
    : candidates(std::move(all)), budget(planned) {
  const Index least = std::max(kFewestRows, 5 * train.targets.class_count());
  affordable_size(least, std::min(train.size() - held_out, kMostRows), budget, [&](Index size) {
    rows = sample_of(train, size, random);
    operations = Vector::NullaryExpr(
        std::ssize(candidates), [&](Index k) { return work_of(candidates[k], rows, registry); });
    return operations.sum();
  });
  while (candidates.size() > 1 && operations.sum() > budget) {
    candidates.pop_back();
    operations.conservativeResize(std::ssize(candidates));
  }
}

Enlarged enlarge(const Candidate& candidate, const std::vector<NamedValue>& hyperparameters,
                 const Dataset& sample, const Dataset& train, double budget,
                 const Registry& registry, const RandomStream& random) {
  const Candidate tuned = starting_at(candidate, hyperparameters, sample, train);
  const Config none = Config::plain("none");
  const Candidate full = tuned.with("tune", none);
  if (candidate.is_sparse()) {
    return on_inducing_inputs(full, train, budget, registry).value();
  }
  if (const double work = work_of(tuned, train, registry); work <= budget / 2) {
    return {tuned, "tuned again on all the rows", work, true};
  }
  const std::optional<Candidate> local = under_vecchia(tuned, train, registry);
  if (local) {
    if (const double work = work_of(*local, train, registry); work <= budget) {
      return {*local, "tuned again on all the rows, under Vecchia's approximation", work};
    }
  }
  if (const double work = work_of(full, train, registry); work <= budget) {
    return {full, "fitted to all the rows, with the sample's hyperparameters", work, true};
  }
  if (local) {
    const Candidate fixed = local->with("tune", none);
    if (const double work = work_of(fixed, train, registry); work <= budget) {
      return {fixed,
              "fitted to all the rows under Vecchia's approximation, with the sample's "
              "hyperparameters",
              work};
    }
  }
  const auto sparse = on_inducing_inputs(tuned, train, budget, registry);
  return sparse && sparse->operations <= budget
             ? *sparse
             : on_larger_sample(candidate, hyperparameters, sample, train, budget, registry,
                                random);
}

}  // namespace gpclab::automatic
