#include "study/run/slurm_commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>

#include "base/process.hpp"
#include "base/text.hpp"
#include "gpclab/base/error.hpp"

namespace gpclab::slurm {
namespace {

std::string output_of(const std::vector<std::string>& words, std::vector<std::string> hidden,
                      const Context& context) {
  hidden.insert(hidden.end(), {"SBATCH_CLUSTERS=", "SLURM_CLUSTERS="});
  const ProgramResult run = run_program(words, {}, hidden);
  if (run.status == ProgramResult::kNotFound) {
    throw std::runtime_error(fmt::format(
        "Slurm's {} is not installed here; submit from a login node, or try --dry-run", words[0]));
  }
  if (run.status != 0) {
    throw std::runtime_error(fmt::format("{} failed: {}", words[0], trim(run.errors)));
  }
  if (!trim(run.errors).empty()) {
    context.warn(std::string(trim(run.errors)));
  }
  return run.output;
}

}  // namespace

std::string Script::text() const {
  std::string script = "#!/bin/sh\n";
  for (const std::string& request : requests) {
    script += fmt::format("#SBATCH {}\n", request);
  }
  script += fmt::format("cd {} || exit\n", shell_word(std::filesystem::current_path().string()));
  for (const std::string& variable : variables) {
    script += fmt::format("export {}\n", variable);
  }
  script += "exec";
  for (const std::string& word : command) {
    script += fmt::format(" {}", shell_word(word));
  }
  return script + (expanded.empty() ? "" : " ") + expanded + "\n";
}

double parse_time(const std::string& text) {
  constexpr double kMinute = 60;
  constexpr double kHour = 60 * kMinute;
  constexpr double kDay = 24 * kHour;
  static const std::map<std::string, std::vector<double>> units{
      {"0", {kMinute}},
      {"0:0", {kMinute, 1}},
      {"0:0:0", {kHour, kMinute, 1}},
      {"0-0", {kDay, kHour}},
      {"0-0:0", {kDay, kHour, kMinute}},
      {"0-0:0:0", {kDay, kHour, kMinute, 1}}};
  std::string shape;
  std::vector<double> fields;
  for (const char c : text) {
    if (c < '0' || c > '9') {
      shape += c;
    } else if (shape.ends_with('0')) {
      fields.back() = 10 * fields.back() + (c - '0');
    } else {
      shape += '0';
      fields.push_back(c - '0');
    }
  }
  if (!units.contains(shape)) {
    throw InputError(fmt::format(
        "--time takes minutes, HOURS:MINUTES:SECONDS or DAYS-HOURS, as Slurm does; found '{}'",
        text));
  }
  return std::inner_product(fields.begin(), fields.end(), units.at(shape).begin(), 0.0);
}

std::optional<std::string> take_option(std::vector<std::string>& arguments, const std::string& name,
                                       char letter) {
  const std::string brief{'-', letter};
  std::optional<std::string> value;
  std::vector<std::string> others;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string& word = arguments[k];
    if ((word == name || word == brief) && k + 1 < arguments.size()) {
      value = arguments[++k];
    } else if (word.starts_with(name + "=")) {
      value = word.substr(name.size() + 1);
    } else if (word.starts_with(brief)) {
      value = trim(std::string_view(word).substr(brief.size()));
    } else {
      others.push_back(word);
    }
  }
  arguments = std::move(others);
  return value;
}

std::string ranges(const std::vector<Index>& numbers) {
  std::vector<std::string> parts;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) {
      ++last;
    }
    parts.push_back(first == last ? std::to_string(numbers[first])
                                  : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return fmt::to_string(fmt::join(parts, ","));
}

std::string output_option(const std::filesystem::path& folder, const std::string& pattern) {
  std::string option = "--output=";
  for (const char c : folder.string()) {
    if (c == '\\') {  // Slurm would drop it, and leave the pattern unexpanded.
      throw InputError({folder.string()}, "Slurm cannot write to a path with a backslash");
    }
    option.append(c == '%' ? 2 : 1, c);
  }
  return option + "/" + pattern;
}

std::vector<Task> queued(const std::string& name, const std::string& cluster,
                         const Context& context) {
  std::vector<std::string> words{
      "squeue",
      "--noheader",
      "--array",
      "--all",
      fmt::format("--user={}", getuid()),
      "--name=" + name,
      "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED,REQUEUED,REQUEUE_HOLD",
      "--format=%F %K %k"};
  if (!cluster.empty()) {
    words.push_back("--clusters=" + cluster);
  }
  std::istringstream lines(output_of(words, {"SQUEUE_"}, context));
  std::vector<Task> tasks;
  // A heading such as "CLUSTER: name" has no index, and neither has a job outside an array.
  for (std::string line; std::getline(lines, line);) {
    if (Task task{{"", cluster}, 0, ""};
        std::istringstream(line) >> task.array.number >> task.index >> task.comment) {
      tasks.push_back(task);
    }
  }
  return tasks;
}

JobId submit(std::vector<std::string> arguments, const std::vector<std::string>& hidden_variables,
             const Context& context) {
  arguments.insert(arguments.begin(), {"sbatch", "--parsable"});
  std::vector<std::string> hidden;
  for (const std::string& name : hidden_variables) {
    hidden.push_back(name + "=");
  }
  // The reply is "number" or "number;cluster".
  const std::string reply(trim(output_of(arguments, hidden, context)));
  const std::size_t end = std::min(reply.find(';'), reply.size());
  return {reply.substr(0, end), reply.substr(std::min(end + 1, reply.size()))};
}

}  // namespace gpclab::slurm
