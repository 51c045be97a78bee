#include "study/store.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "base/files.hpp"
#include "study/provenance.hpp"
#include "study/record_json.hpp"

namespace gpclab {
namespace {

constexpr const char* kFormat = "gpclab results";

Json config_json(const Config& config) { return Json::parse(config.json()); }

Json point_json(const SweepPoint& point) { return config_json(Config::map(point)); }

Json position_json(const std::optional<std::size_t>& job) { return job ? Json(*job) : Json(); }

// A cell's file is {"checksum":"<8 digits>","record":<record>}. The checksum is the CRC-32 of the
// record's text, which shows damage that leaves the JSON valid.
std::string cell_opening(std::string_view record) {
  return fmt::format(R"({{"checksum":"{:08x}","record":)",
                     crc32_z(0, reinterpret_cast<const Bytef*>(record.data()), record.size()));
}
constexpr std::string_view kCellClosing = "}\n";

}  // namespace

ResultFolder::ResultFolder(std::filesystem::path path) : path_(std::move(path)) {
  if (!exists(path_) || (is_directory(path_) && is_empty(path_))) {
    return;
  }
  const auto file = path_ / "manifest.json";
  const Json manifest =
      is_regular_file(file) ? Json::parse(read_file(file), nullptr, false) : Json();
  if (!manifest.is_object() || manifest.value("format", Json()) != kFormat) {
    throw InputError(
        {path_.string()},
        "this is not a gpclab result folder, so it is left alone; choose another with --out");
  }
  if (manifest.value("format_version", Json()) != kFormatVersion) {
    throw InputError({file.string()}, "a later version of gpclab wrote this folder");
  }
}

void ResultFolder::begin(const Study& study) const {
  Json manifest{{"format", kFormat}, {"format_version", kFormatVersion}};
  manifest["study"] = config_json(study.config);
  for (const NamedMetric& each : study.metrics) {
    manifest["metrics"].push_back(
        {{"name", each.name}, {"higher_is_better", each.metric->higher_is_better()}});
  }
  for (const Job& job : study.jobs) {
    manifest["settings"].push_back({{"dataset", job.setting.dataset},
                                    {"method", job.setting.method},
                                    {"point", point_json(job.setting.point)},
                                    {"partition", config_json(job.partition->identity)},
                                    {"estimator", config_json(job.method->resolved)},
                                    {"source", position_json(job.source)},
                                    {"reference", position_json(job.reference)},
                                    {"cells", job.keys}});
  }
  manifest["libraries"] = study.libraries;
  manifest["libraries"][library_file().filename().string()] = core_library_hash();
  for (const auto& [name, value] : provenance()) {
    manifest["build"][name] = value;
  }
  std::error_code error;
  if (create_directories(path_, error); error) {
    throw InputError({path_.string()}, "cannot create this folder: " + error.message());
  }
  write_atomically(path_ / "manifest.json", json_text(manifest, 1) + "\n");
  create_directories(path_ / "cells");
}

void ResultFolder::finish(const Results& results) const {
  write_atomically(path_ / "results.csv", results.csv());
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
      return read_record(Json::parse(text));
    }
  } catch (const std::exception&) {
    // An unreadable record is computed again, like a missing one.
  }
  return std::nullopt;
}

std::optional<Record> ResultFolder::load_success(const std::string& key,
                                                 bool with_leave_one_out) const {
  auto record = load(key);
  const bool usable =
      record && !record->failed() && (record->tried_leave_one_out || !with_leave_one_out);
  return usable ? std::move(record) : std::nullopt;
}

void ResultFolder::save(const Job& job, Index split, const Record& record) const {
  Json json{{"format_version", kFormatVersion},
            {"partition", config_json(job.partition->identity)},
            {"split", split + 1},
            {"estimator", config_json(job.method->resolved)}};
  json.update(record_json(record));
  if (!job.partition->folds.empty()) {
    json["test_rows"] = job.partition->folds[split].test;
  }
  const std::string text = json_text(json);
  write_atomically(cell_file(job.keys[split]),
                   cell_opening(text).append(text).append(kCellClosing));
}

}  // namespace gpclab
