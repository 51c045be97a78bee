#pragma once

#include <functional>

#include "study/store.hpp"

namespace gpclab {

struct Progress {
  Index done = 0;
  Index total = 0;
  /// The estimated share of this run's work that is done; reused cells count for nothing.
  double fraction = 0;
};

/// Scores the cells that `folder` holds, computes the others in parallel, and writes the results.
/// A cell that fails is a row with its reason. Once the context says to stop, the cells still to do
/// are rows marked `skipped`. Calls of `on_progress` never overlap.
Results run_study(const Study& study, const ResultFolder& folder, const Context& context,
                  const std::function<void(const Progress&)>& on_progress = {});

}  // namespace gpclab
