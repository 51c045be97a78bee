// Models that gpclab 0.1.0 saved keep their numbers, so their rows keep that version's treatment.
#pragma once

#include "gpclab/data/dataset.hpp"

namespace gpclab {

/// The form in the Origin of such a model's training rows.
inline constexpr std::string_view kOldModelForm = "a model of gpclab 0.1.0";

/// If so, text is as it was typed, and a column counts as constant only if it is exactly so.
inline bool is_from_old_model(const Dataset& train) {
  return train.origin && train.origin->form == kOldModelForm;
}

}  // namespace gpclab
