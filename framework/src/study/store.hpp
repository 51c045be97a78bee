#pragma once

#include <filesystem>

#include "study/record.hpp"
#include "study/study.hpp"

namespace gpclab {

/// The files of a study's results: manifest.json, cells/ and results.csv.
class ResultFolder {
 public:
  static constexpr int kFormatVersion = 1;

  /// Touches nothing. Throws InputError if there is something at `path` other than an empty folder
  /// or a result folder of a known format.
  explicit ResultFolder(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Creates the folder, and makes `study` its current one. Cells of earlier studies stay.
  void begin(const Study& study) const;
  void finish(const Results& results) const;

  /// Nothing if the record is missing or damaged.
  [[nodiscard]] std::optional<Record> load(const std::string& key) const;
  /// Nothing for a failure either, or if leave-one-out estimates are needed and were not tried.
  [[nodiscard]] std::optional<Record> load_success(const std::string& key,
                                                   bool with_leave_one_out = false) const;
  void save(const Job& job, Index split, const Record& record) const;

 private:
  [[nodiscard]] std::filesystem::path cell_file(const std::string& key) const;

  std::filesystem::path path_;
};

}  // namespace gpclab
