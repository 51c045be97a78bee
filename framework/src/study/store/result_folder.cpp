#include "study/store/result_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <numeric>
#include <thread>

#include "base/files.hpp"
#include "data/kernel_matrix.hpp"
#include "study/store/json_parser.hpp"
#include "study/store/predictions_file.hpp"
#include "study/store/provenance.hpp"
#include "study/store/report_files.hpp"

namespace gpclab {
namespace {

constexpr const char* kFormat = "gpclab results";
/// This file is made first, so it also identifies a result folder whose manifest is damaged.
constexpr const char* kLockFile = ".gpclab";

Json point_json(const SweepPoint& point) { return config_json(Config::map(point)); }

Json position_json(const std::optional<std::size_t>& job) { return job ? Json(*job) : Json(); }

/// Numbers the test rows of a split from 1, as their file does, so dropped rows leave gaps. Data
/// that came from no file are numbered by position.
std::vector<Index> test_row_numbers(const Partition& partition, Index split) {
  const DataSource& source = *partition.source;
  const bool has_own_test = partition.folds.empty();
  const Dataset& data = has_own_test ? source.samples[split].test : source.data;
  const std::span<const Index> ids = data.inputs.ids();
  // The identities of a test file continue those of its training file.
  const Index first = has_own_test && !ids.empty() &&
                              std::ranges::min(ids) >= file_rows(source.data) &&
                              data.origin != source.data.origin
                          ? file_rows(source.data)
                          : 0;
  std::vector<Index> rows(data.size());
  std::iota(rows.begin(), rows.end(), 0);
  rows = has_own_test ? rows : partition.folds[split].test;
  for (Index& row : rows) {
    row = 1 + (data.origin ? ids[row] - first : row);
  }
  return rows;
}

// A cell's file is {"checksum":"<8 digits>","record":<record>}. The checksum is the CRC-32 of the
// record's text, which shows damage that leaves the JSON valid.
std::string cell_opening(std::string_view record) {
  return fmt::format(R"({{"checksum":"{}","record":)", checksum(record));
}
constexpr std::string_view kCellClosing = "}\n";

/// Returns an empty object if the manifest cannot be read.
Json read_manifest(const std::filesystem::path& folder) {
  try {
    Json manifest = parse_json(read_file(folder / "manifest.json"));
    return manifest.at("format") == kFormat ? std::move(manifest) : Json::object();
  } catch (const std::exception&) {
    return Json::object();
  }
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& file, Access access, const Context& context)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) {
    throw InputError({file.parent_path().string()},
                     "cannot write to this folder: " + std::generic_category().message(errno));
  }
  // A file system without locks gives another error. Every file is still written atomically there.
  const auto taken = [&] {
    return flock(descriptor_, (access == Access::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 &&
           errno == EWOULDBLOCK;
  };
  if (taken()) {
    context.warn(
        fmt::format("another run is using {}; waiting for it to end", file.parent_path().string()));
  }
  for (; taken(); std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    if (context.should_stop && context.should_stop()) {
      close(descriptor_);
      throw Cancelled();
    }
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

ResultFolder::ResultFolder(std::filesystem::path path) : path_(std::move(path)) {
  if (!exists(path_) || (is_directory(path_) && is_empty(path_))) {
    return;
  }
  const Json manifest = read_manifest(path_);
  if (manifest.empty() && !(is_directory(path_) && is_regular_file(path_ / kLockFile))) {
    throw InputError(
        {path_.string()},
        "this is not a gpclab result folder, so it is left alone; choose another with --out");
  }
  if (!manifest.empty() && manifest.value("format_version", Json()) != kFormatVersion) {
    throw InputError({(path_ / "manifest.json").string()},
                     "a later version of gpclab wrote this folder");
  }
}

std::unique_ptr<FolderLock> ResultFolder::lock(const Context& context, Access access) const {
  std::error_code error;
  if (create_directories(path_, error); error) {
    throw InputError({path_.string()}, "cannot create this folder: " + error.message());
  }
  auto held = std::make_unique<FolderLock>(path_ / kLockFile, access, context);
  if (access == Access::shared) {
    return held;
  }
  // The lock may fail, or hold on this node only. So a recent partial file may be another run's.
  const auto abandoned = std::filesystem::file_time_type::clock::now() - std::chrono::hours(24);
  for (const char* part : {".", "cells", "running", "tables", "figures"}) {
    for (const auto& entry : std::filesystem::directory_iterator(path_ / part, error)) {
      if (entry.path().extension() == AtomicFile::kPartial &&
          entry.last_write_time(error) < abandoned) {
        remove(entry.path(), error);
      }
    }
  }
  return held;
}

void ResultFolder::begin(const StudyPlan& study) const {
  Json manifest{{"format", kFormat}, {"format_version", kFormatVersion}};
  manifest["study"] = config_json(study.config);
  manifest["study_file"] = study.file;
  manifest["overrides"] = study.overrides;
  manifest["notices"] = study.notices;
  for (const NamedMetric& each : study.metrics) {
    manifest["metrics"].push_back(
        {{"name", each.name}, {"higher_is_better", each.metric->higher_is_better()}});
  }
  for (const Job& job : study.jobs) {
    const FeatureCount features = job.partition->features();
    manifest["settings"].push_back(
        {{"dataset", job.setting.dataset},
         {"method", job.setting.method},
         {"point", point_json(job.setting.point)},
         {"owners", job.setting.owners},
         {"features", {{"numeric", features.numeric}, {"text", features.text}}},
         {"targets", job.partition->source->data.target_names},
         {"partition", config_json(job.partition->identity)},
         {"overlap", job.partition->overlap()},
         {"estimator", config_json(job.method->resolved)},
         {"source", position_json(job.source)},
         {"reference", job.references},
         {"cells", job.keys}});
  }
  manifest["libraries"] = study.libraries;
  manifest["libraries"][library_file().filename().string()] = core_library_hash();
  manifest["libraries"]["study layer"] = study_layer_hash();
  for (const auto& [name, value] : provenance()) {
    manifest["build"][name] = value;
  }
  create_directories(path_);
  if (const std::string text = json_text(manifest, 1) + "\n";
      text != content_if_any(path_ / "manifest.json")) {
    remove_results();
    write_atomically(path_ / "manifest.json", text);
  }
  create_directories(path_ / "cells");
  create_directories(path_ / "running");
}

Json ResultFolder::manifest() const {
  Json manifest = read_manifest(path_);
  if (manifest.empty()) {
    throw InputError({path_.string()},
                     "there is no whole manifest.json here; running the study writes one");
  }
  return manifest;
}

std::string ResultFolder::manifest_hash() const {
  return content_hash(content_if_any(path_ / "manifest.json"));
}

void ResultFolder::remove_results() const {
  remove_report(path_);
  remove_predictions(*this);
  std::error_code ignored;
  remove(path_ / "results.csv", ignored);
}

void ResultFolder::finish(const Results& results) const {
  if (const std::string table = results.csv(); table != content_if_any(path_ / "results.csv")) {
    remove_report(path_);
    remove_predictions(*this);
    write_atomically(path_ / "results.csv", table);
  }
  // It reads every cell again, which a run that was told to stop must not wait for.
  if (!results.interrupted) {
    supply_predictions(*this, results);
  }
}

std::filesystem::path ResultFolder::cell_file(const std::string& key) const {
  return path_ / "cells" / (key + ".json");
}

std::optional<Record> ResultFolder::load(const std::string& key) const {
  if (!exists(cell_file(key))) {
    return std::nullopt;
  }
  try {
    const std::string file = read_file(cell_file(key));
    const std::size_t start = cell_opening("").size();
    const auto text =
        std::string_view(file).substr(start, file.size() - start - kCellClosing.size());
    if (file.starts_with(cell_opening(text))) {
      return read_record(parse_record_json(text));
    }
  } catch (const std::exception&) {
    // An unreadable record is computed again, like a missing one.
  }
  return std::nullopt;
}

std::optional<Record> ResultFolder::load_success(const std::string& key) const {
  auto record = load(key);
  return record && !record->failed() ? std::move(record) : std::nullopt;
}

std::optional<Record> ResultFolder::load_reusable(const StudyPlan& study, const Job& job,
                                                  Index split) const {
  auto record = load(job.keys[split]);
  if (!record || record->failed()) {
    return record && record->exceeded_limit >= study.time_limit() ? std::move(record)
                                                                  : std::nullopt;
  }
  const auto stored = [&](const GridRequest& each) { return record->grids.contains(each.key()); };
  const bool whole = (record->tried_leave_one_out || !study.needs_leave_one_out()) &&
                     (split > 0 || std::ranges::all_of(job.grids, stored));
  return whole ? std::move(record) : std::nullopt;
}

void ResultFolder::save(const Job& job, Index split, const Record& record) const {
  Json json = record_json(record, {{"format_version", kFormatVersion},
                                   {"partition", config_json(job.partition->identity)},
                                   {"split", split + 1},
                                   {"estimator", config_json(job.method->resolved)}});
  if (!job.partition->folds.empty()) {
    json["test_rows"] = job.partition->folds[split].test;
  }
  json["row_numbers"] = test_row_numbers(*job.partition, split);
  const std::string text = json_text(json);
  AtomicFile file(cell_file(job.keys[split]));
  file.write(cell_opening(text));
  file.write(text);
  file.write(kCellClosing);
  file.commit();
}

// A mark has a byte for each run that has started the cell and not finished it. It is written
// in place, so a run that is killed leaves no partial file here.
void ResultFolder::mark(const std::string& key) const {
  const auto file = path_ / "running" / key;
  if (!(std::ofstream(file, std::ios::app) << '\n' << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
}

void ResultFolder::unmark(const std::string& key) const {
  std::error_code ignored;
  remove(path_ / "running" / key, ignored);
}

std::map<std::string, std::size_t> ResultFolder::crashes() const {
  std::map<std::string, std::size_t> counts;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(path_ / "running", error)) {
    counts[entry.path().filename()] = std::clamp<std::size_t>(entry.file_size(error), 1, 1000);
  }
  return counts;
}

}  // namespace gpclab
