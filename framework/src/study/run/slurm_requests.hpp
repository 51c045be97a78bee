// What each task asks of Slurm, settled from the options, the environment and the study's needs.
#pragma once

#include "gpclab/study/slurm.hpp"
#include "study/run/shards.hpp"

namespace gpclab::slurm {

struct Requests {
  /// Throws InputError at options that contradict each other.
  Requests(SlurmOptions given, const StudyPlan& study, const CellCosts& costs);

  /// These have their defaults filled in, and no choice of clusters in `sbatch`. The memory is 0 if
  /// the user asks Slurm for it directly.
  SlurmOptions options;
  /// The clusters that the user chose, with commas between them. It is empty for the local one.
  std::string clusters;
  /// The processor time that the longest shard is expected to take.
  double longest_seconds = 0;
  /// The variables that are set, and that would override a line of the scripts.
  std::vector<std::string> overriding_variables;
  std::vector<std::string> warnings;
};

}  // namespace gpclab::slurm
