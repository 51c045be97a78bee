#pragma once

#include <filesystem>

#include "gpclab/model/generator.hpp"
#include "gpclab/model/split.hpp"

namespace gpclab {

/// The data behind one entry of a study's `datasets`.
struct DataSource {
  /// All the rows or, if there are samples, the first one's training rows.
  Dataset data;
  /// A file with its test file, or generated problems. They replace the split.
  std::vector<Sample> samples;
  /// Of the values that were read, so that a file's name, compression or line ends do not matter.
  std::string hash;
};

/// `{file, test, ...}`, just a file's name, or a generator, which has a `type`.
Config resolve_data_source(const Config& written, const Registry& registry);
DataSource load_data_source(const Config& resolved, const std::filesystem::path& study_folder);
DataSource generate_data_source(const Generator& generator, const Context& context);

}  // namespace gpclab
