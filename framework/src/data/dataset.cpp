#include "gpclab/data/dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace gpclab {

Vector Targets::counts() const {
  Vector counts = Vector::Zero(class_count());
  for (Index row = 0; row < size(); ++row) {
    ++counts[label(row)];
  }
  return counts;
}

std::string Dataset::target_text() const {
  if (targets.classes.empty()) {
    return fmt::format("'{}' {} real values", fmt::join(target_names, "', '"),
                       target_names.size() > 1 ? "hold" : "holds");
  }
  return fmt::format("'{}' has {} classes: {}", list_names(target_names), targets.class_count(),
                     list_names(targets.classes, 12));
}

Dataset Dataset::select(std::span<const Index> rows) const {
  return {inputs.select(rows),
          {targets.values(rows, Eigen::seqN(0, targets.values.cols())), targets.classes},
          target_names,
          origin};
}

}  // namespace gpclab
