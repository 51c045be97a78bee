// Writes Slurm's batch scripts, and calls its commands.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gpclab/base/context.hpp"
#include "gpclab/base/matrix.hpp"

namespace gpclab::slurm {

struct Script {
  /// The #SBATCH options, such as "--time=60". They are our own, or have been checked.
  std::vector<std::string> requests;
  /// The words of one command. The shell expands none of them.
  std::vector<std::string> command;
  /// Text that follows the command, and that the shell does expand.
  std::string expanded{};
  /// Variables to export, as NAME=VALUE. The values must need no quotes.
  std::vector<std::string> variables{};

  /// The script runs in the present working folder.
  [[nodiscard]] std::string text() const;
};

/// Reads a time limit as seconds. Throws InputError unless it is minutes,
/// [[days-]hours:]minutes:seconds or days-hours[:minutes].
double parse_time(const std::string& text);

/// Removes an option from sbatch's arguments, in any of the spellings "--name=VALUE", "--name
/// VALUE",
/// "-XVALUE" and "-X VALUE", and returns its last value. A `letter` of 0 means that it has none.
std::optional<std::string> take_option(std::vector<std::string>& arguments, const std::string& name,
                                       char letter = 0);

/// Writes ascending numbers as in "1-3,7".
std::string ranges(const std::vector<Index>& numbers);

/// Returns the option that sends a job's messages to a file in `folder`. Slurm expands only
/// `pattern`.
std::string output_option(const std::filesystem::path& folder, const std::string& pattern);

/// A job's number has a meaning only on its own cluster. An empty name stands for the local one.
struct JobId {
  std::string number;
  std::string cluster;
};

struct Task {
  JobId array;
  Index index;
  std::string comment;
};

/// Returns the user's array tasks of this name that are waiting or running on a cluster, in any
/// partition. The user's settings for squeue have no effect.
std::vector<Task> queued(const std::string& name, const std::string& cluster,
                         const Context& context);

/// Runs sbatch with these arguments, and without those variables. The cluster is chosen by the
/// arguments alone.
JobId submit(std::vector<std::string> arguments, const std::vector<std::string>& hidden_variables,
             const Context& context);

}  // namespace gpclab::slurm
