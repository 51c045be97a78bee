// Divides a study's cells among processes that share one result folder.
#pragma once

#include "study/store/result_folder.hpp"

namespace gpclab {

/// The operations of one cell of each job.
using CellCosts = std::vector<double>;

/// Asks each job's estimator. The answers may depend on the memory at hand, so processes that must
/// agree on them take them from the folder.
CellCosts estimate_costs(const StudyPlan& study);
void store_costs(const StudyPlan& study, const ResultFolder& folder, const CellCosts& costs);
/// The result is empty if the folder has none for this study.
CellCosts stored_costs(const StudyPlan& study, const ResultFolder& folder);

/// Returns the shard of each cell, by job and split. A cell goes with the one whose hyperparameters
/// it takes. If no costs are known, they follow from the rows alone.
std::vector<std::vector<Index>> assign_shards(const StudyPlan& study, Index count,
                                              const CellCosts& known = {});

/// For each job, returns the shard of each of its cells that the folder lacks.
std::vector<std::vector<Index>> shards_to_do(const StudyPlan& study, const ResultFolder& folder,
                                             Index count, const CellCosts& costs);

}  // namespace gpclab
