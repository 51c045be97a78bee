// The limits that Linux's control groups set on this process, as containers and schedulers do.
#pragma once

#include <filesystem>

namespace gpclab {

/// Each is the tightest on any group (version 1 or 2) that holds this process, or else infinite.
struct ControlGroupLimits {
  double bytes;
  /// The quota of processor time, as a number of cores. It need not be whole.
  double cores;
};

/// `root` is the folder that holds proc and sys.
ControlGroupLimits read_control_groups(const std::filesystem::path& root = "/");

}  // namespace gpclab
