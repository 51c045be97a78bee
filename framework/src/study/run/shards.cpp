#include "study/run/shards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "base/files.hpp"
#include "base/text.hpp"
#include "gpclab/base/parallel.hpp"
#include "study/store/report_files.hpp"

namespace gpclab {

namespace {

/// Orders the jobs by their method and by the swept values that are not numbers. Ties are shuffled,
/// since a sweep of numbers may repeat its slow points with the period of the shards.
std::vector<Index> order_by_kind(const std::vector<Job>& jobs) {
  std::vector<std::string> kinds;
  for (const Job& job : jobs) {
    kinds.push_back(job.setting.method);
    for (const Config::Entry& swept : job.setting.point) {
      kinds.back() += swept.value.is_number() ? "" : swept.value.json();
    }
  }
  std::vector<Index> order = RandomStream().permutation(std::ssize(jobs));
  std::ranges::stable_sort(order, {}, [&](Index j) { return std::string_view(kinds[j]); });
  return order;
}

std::filesystem::path costs_file(const ResultFolder& folder) {
  return folder.path() / "slurm" / "costs.json";
}

std::string study_checksum(const StudyPlan& study) {
  std::string keys;
  for (const Job& job : study.jobs) {
    keys += job.keys.front();
  }
  return checksum(keys);
}

}  // namespace

CellCosts estimate_costs(const StudyPlan& study) {
  CellCosts costs(study.jobs.size());
  parallel_for(std::ssize(costs), [&](Index j) {
    const Job& job = study.jobs[j];
    try {
      costs[j] = job.method->estimator->operations({job.partition->sample(0).train});
    } catch (const std::exception&) {
      // The cell itself will fail in the same way, and say why.
    }
    // This is about the work of a tuned Gaussian process on a thousand rows.
    constexpr double kOperationsPerUnit = 1000;
    if (!(costs[j] > 0 && std::isfinite(costs[j]))) {
      costs[j] = kOperationsPerUnit * job.cost();
    }
  });
  return costs;
}

void store_costs(const StudyPlan& study, const ResultFolder& folder, const CellCosts& costs) {
  create_directories(costs_file(folder).parent_path());
  write_atomically(costs_file(folder),
                   json_text({{"study", study_checksum(study)}, {"operations", costs}}) + "\n");
}

CellCosts stored_costs(const StudyPlan& study, const ResultFolder& folder) {
  try {
    const Json stored = parse_json(content_if_any(costs_file(folder)));
    auto costs = stored.at("operations").get<CellCosts>();
    if (stored.at("study") == study_checksum(study) && costs.size() == study.jobs.size()) {
      return costs;
    }
  } catch (const std::exception&) {
    // Every shard finds the file missing or damaged alike, and so does without it.
  }
  return {};
}

Shard Shard::parse(const std::string& text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const double index = parse_number(text.substr(0, slash)).value_or(0);
  const double count = parse_number(text.substr(std::min(slash + 1, text.size()))).value_or(0);
  if (text.find_first_not_of("0123456789/") != std::string::npos || index < 1 || index > count ||
      count > kMost) {
    throw InputError(fmt::format(
        "--shard takes I/N, such as 2/4, with I from 1 to N and N at most {}; found '{}'", kMost,
        text));
  }
  return {static_cast<Index>(index) - 1, static_cast<Index>(count)};
}

// The costliest cells go first, each to the shard with the least work so far (Graham 1969). Cells
// of equal estimated cost go to the shards in turn, so those of one kind are spread evenly however
// slow they are. A bundle is a cell with all those that take its hyperparameters.
std::vector<std::vector<Index>> assign_shards(const StudyPlan& study, Index count,
                                              const CellCosts& known) {
  std::map<std::string_view, std::size_t> bundle_at;  // The key is its first cell's.
  std::vector<double> costs;
  // This holds each cell's bundle at first, and its shard at the end.
  std::vector<std::vector<Index>> cells(study.jobs.size());
  for (const Index j : order_by_kind(study.jobs)) {
    const Job* head = &study.jobs[j];
    while (head->source) {
      head = &study.jobs[*head->source];
    }
    for (const std::string& key : head->keys) {
      const std::size_t bundle = bundle_at.emplace(key, costs.size()).first->second;
      costs.resize(bundle_at.size());
      costs[bundle] += known.empty() ? study.jobs[j].cost() : known.at(j);
      cells[j].push_back(static_cast<Index>(bundle));
    }
  }

  std::vector<std::size_t> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t k) { return costs[k]; });
  using Load = std::pair<double, Index>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (Index shard = 0; shard < count; ++shard) {
    lightest.emplace(0, shard);
  }
  std::vector<Index> shard_of(costs.size());
  for (const std::size_t bundle : order) {
    const auto [load, shard] = lightest.top();
    lightest.pop();
    lightest.emplace(load + costs[bundle], shard_of[bundle] = shard);
  }
  for (std::vector<Index>& job : cells) {
    std::ranges::transform(job, job.begin(), [&](Index bundle) { return shard_of[bundle]; });
  }
  return cells;
}

std::vector<std::vector<Index>> shards_to_do(const StudyPlan& study, const ResultFolder& folder,
                                             Index count, const CellCosts& costs) {
  const auto all = assign_shards(study, count, costs);
  std::vector<std::vector<Index>> lacking(all.size());
  for (std::size_t j = 0; j < all.size(); ++j) {
    for (Index split = 0; const Index shard : all[j]) {
      if (!folder.load_reusable(study, study.jobs[j], split++)) {
        lacking[j].push_back(shard);
      }
    }
  }
  return lacking;
}

}  // namespace gpclab
