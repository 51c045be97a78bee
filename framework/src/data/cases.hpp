// Further cases for a training set, from a file with the same columns.
#pragma once

#include "data/columns.hpp"

namespace gpclab {

/// A reader of the columns that `train` has, in its order. The file may lack any others, and the
/// targets too if they are not wanted.
ColumnReader open_cases(const std::filesystem::path& file, const Dataset& train,
                        const FileForm& form, Missing missing, bool with_targets);

}  // namespace gpclab
