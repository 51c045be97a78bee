#include "base/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

namespace gpclab {
namespace {

/// Returns the folders of the groups that hold this process, for one controller. A container may
/// see its own group as the top one, so some of the folders need not exist.
std::vector<std::filesystem::path> group_folders(const std::filesystem::path& root,
                                                 const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line has the form "id:controllers:path". Version 2 names no controllers.
  for (std::string id, names, path; std::getline(groups, id, ':') &&
                                    std::getline(groups, names, ':') &&
                                    std::getline(groups, path);) {
    if (!names.empty() && ("," + names + ",").find("," + controller + ",") == std::string::npos) {
      continue;
    }
    std::filesystem::path folder = root / "sys/fs/cgroup" / (names.empty() ? "" : controller);
    for (const auto& part : std::filesystem::path(path)) {
      folders.push_back(folder /= part.relative_path());
    }
  }
  return folders;
}

}  // namespace

// Where there is no limit, version 2 has the word "max", and version 1 has -1 or a huge number.
ControlGroupLimits read_control_groups(const std::filesystem::path& root) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  ControlGroupLimits limits{kNone, kNone};
  for (const auto& folder : group_folders(root, "memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (double bytes = 0; std::ifstream(folder / file) >> bytes) {
        limits.bytes = std::min(limits.bytes, bytes);
      }
    }
  }
  for (const auto& folder : group_folders(root, "cpu")) {
    double quota = 0;
    double period = 0;
    const bool has_both = (std::ifstream(folder / "cpu.max") >> quota >> period) ||
                          (std::ifstream(folder / "cpu.cfs_quota_us") >> quota &&
                           std::ifstream(folder / "cpu.cfs_period_us") >> period);
    if (has_both && quota > 0 && period > 0) {
      limits.cores = std::min(limits.cores, quota / period);
    }
  }
  return limits;
}

}  // namespace gpclab
