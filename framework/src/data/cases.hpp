// Further cases for a training set, from a file with the same columns.
#pragma once

#include "data/columns.hpp"
#include "data/reader.hpp"

namespace gpclab {

/// A reader of the columns that `train` has, in its order. The file may lack any others, and the
/// targets too if they are not wanted.
ColumnReader open_cases(const std::filesystem::path& file, const Dataset& train,
                        const FileForm& form, Missing missing, bool with_targets);

/// Like read_test_set, with a notice if a label spells its number otherwise than in training.
Dataset read_test_file(const std::filesystem::path& file, const TrainingFile& training,
                       const FileForm& form);

}  // namespace gpclab
