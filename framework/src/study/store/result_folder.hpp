// Reads and writes the files of a result folder: manifest.json, cells/, running/ and results.csv.
#pragma once

#include "study/plan/study_plan.hpp"
#include "study/store/record_json.hpp"

namespace gpclab {

/// Shards write only whole cells and the same manifest, so they can share a folder.
enum class Access { exclusive, shared };

/// The right to write to a result folder. The system gives it up if the process dies.
class FolderLock {
 public:
  /// Waits, with a warning, while another process holds a conflicting lock.
  FolderLock(const std::filesystem::path& file, Access access, const Context& context);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

class ResultFolder {
 public:
  static constexpr int kFormatVersion = 1;

  /// This writes nothing. Throws InputError if there is something at `path` other than an empty
  /// folder or a result folder of a known format.
  explicit ResultFolder(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Creates the folder if need be. With exclusive access, it also clears away what a killed run
  /// left half written.
  [[nodiscard]] std::unique_ptr<FolderLock> lock(const Context& context,
                                                 Access access = Access::exclusive) const;
  /// Makes `study` the folder's current one. Cells of earlier studies stay, but the results of
  /// another study are removed.
  void begin(const StudyPlan& study) const;
  /// Removes results.csv, predictions.csv and the report, once they no longer describe the study
  /// and its cells.
  void remove_results() const;
  /// Writes results.csv, and predictions.csv unless the run was interrupted. If the results have
  /// changed, the report is removed.
  void finish(const Results& results) const;

  /// Throws InputError if it is missing or damaged.
  [[nodiscard]] Json manifest() const;
  /// This changes whenever another study is begun in the folder.
  [[nodiscard]] std::string manifest_hash() const;

  /// Returns nothing if the record is missing or damaged.
  [[nodiscard]] std::optional<Record> load(const std::string& key) const;
  /// This also returns nothing if the fit failed.
  [[nodiscard]] std::optional<Record> load_success(const std::string& key) const;
  /// Returns a record that makes it needless to compute the cell. That is a success with all that
  /// the study needs, or a failure by a time limit that has not been raised since.
  [[nodiscard]] std::optional<Record> load_reusable(const StudyPlan& study, const Job& job,
                                                    Index split) const;
  void save(const Job& job, Index split, const Record& record) const;

  /// A cell has a mark while it runs, so the marks that remain tell what a crash interrupted.
  void mark(const std::string& key) const;
  void unmark(const std::string& key) const;
  /// Counts, for each cell's key, the runs that ended abruptly while it was running.
  [[nodiscard]] std::map<std::string, std::size_t> crashes() const;

 private:
  [[nodiscard]] std::filesystem::path cell_file(const std::string& key) const;

  std::filesystem::path path_;
};

}  // namespace gpclab
