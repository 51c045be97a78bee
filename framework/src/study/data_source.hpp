#pragma once

#include <filesystem>
#include <optional>

#include "gpclab/model/split.hpp"

namespace gpclab {

/// Looks in `first`, then in the folders of GPCLAB_DATA, then among the bundled data sets.
std::filesystem::path find_data_file(const Config& name, const std::filesystem::path& first);

/// The data behind one entry of a study's `datasets`.
struct DataSource {
  Dataset data;
  /// If there is one, it replaces the split.
  std::optional<Dataset> test;
  /// Of the values that were read, so that a file's name, compression or line ends do not matter.
  std::string hash;
};

/// `{file, test, target, classes}`, or just a file's name.
Config resolve_data_source(const Config& written, const Registry& registry);
DataSource load_data_source(const Config& resolved, const std::filesystem::path& study_folder);

}  // namespace gpclab
