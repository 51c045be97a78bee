// A training file: which columns are what, and whether the targets are classes.
#pragma once

#include "data/spellings.hpp"
#include "gpclab/data/dataset.hpp"

namespace gpclab {

struct TrainingFile {
  Dataset data;
  /// How the file spells those of its labels that are numbers.
  NumberSpellings labels;
};

TrainingFile read_training_file(const std::filesystem::path& file, const ReadOptions& options);

}  // namespace gpclab
