// What a saved model holds, beyond its estimator's options and its training data.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpclab/data/inputs.hpp"
#include "gpclab/model/summary.hpp"
#include "gpclab/registry/config.hpp"

namespace gpclab {

using NamedArrays = std::map<std::string, Matrix>;

struct SavedFit {
  Summary summary{};
  NamedArrays arrays{};
  /// Of the models that this one is made from.
  std::vector<SavedFit> parts{};
  /// An estimator that the fit chose, resolved.
  std::optional<Config> choice{};

  /// Throws InputError if there is none.
  [[nodiscard]] const SavedFit& part(Index k) const;
};

inline constexpr Index kAnySize = -1;

/// Arrays come from a file, so read them through this. It throws InputError unless the array is
/// there, finite and of this shape. A size that may be any is still not 0.
const Matrix& saved_array(const NamedArrays& arrays, std::string_view name, Index rows,
                          Index columns);

/// A row for each input: its identity, then its features.
Matrix save_inputs(const Inputs& inputs);
/// Any text comes from the training rows with those identities.
Inputs saved_inputs(const NamedArrays& arrays, const std::string& name, const Inputs& train);

}  // namespace gpclab
