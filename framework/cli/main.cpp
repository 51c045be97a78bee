#include <fmt/format.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "base/text.hpp"
#include "commands.hpp"
#include "gpclab/base/error.hpp"
#include "study/provenance.hpp"

namespace gpclab::cli {
namespace {

struct Command {
  const char* name;
  const char* purpose;
  Exit (*run)(const Arguments&);
};

constexpr std::array kCommands{
    Command{"run", "run the comparative study that a YAML file describes", run_command},
    Command{"report", "write the report of a result folder anew", report_command},
    Command{"fit", "fit one model to a data file; test it, or save it", fit_command},
    Command{"predict", "apply a saved model to a data file", predict_command},
    Command{"convert", "print a data file as it is read, as plain CSV", convert_command},
    Command{"orthant", "compute the probability of a box under a Gaussian", orthant_command},
    Command{"plugin", "list the available components, or describe one", plugin_command}};

void print_help(std::FILE* stream) {
  fmt::print(stream,
             "gpclab: Gaussian process classification\n\nUsage: gpclab COMMAND [ARGUMENT]...\n\n");
  for (const Command& command : kCommands) {
    fmt::print(stream, "  {:<11}{}\n", command.name, command.purpose);
  }
  fmt::print(
      stream,
      "  --version  show the version\n"
      "  --help     show this text; 'gpclab COMMAND --help' explains a command\n\n"
      "Exit status: 0 done; 1 a fit or cell failed, or an expectation was missed; 2 bad input.\n");
}

Exit dispatch(const Arguments& arguments) {
  if (arguments.empty()) {
    print_help(stderr);
    return Exit::bad_input;
  }
  const std::string& first = arguments.front();
  if (first == "--help" || first == "-h") {
    print_help(stdout);
    return Exit::done;
  }
  if (first == "--version") {
    fmt::print("gpclab {}\n", version());
    return Exit::done;
  }
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (first == command.name) {
      return command.run({arguments.begin() + 1, arguments.end()});
    }
    names.emplace_back(command.name);
  }
  throw InputError(unknown_name("command", first, names));
}

Exit guarded(const Arguments& arguments) {
  try {
    std::signal(SIGXFSZ, SIG_IGN);  // a limit on files is then an error like a full disk
    const Exit status = dispatch(arguments);
    if (std::fflush(stdout) != 0) {
      throw std::runtime_error("cannot write to standard output");
    }
    return status;
  } catch (const Cancelled&) {
    return Exit::interrupted;
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
    return Exit::failed;
  } catch (const std::exception& error) {
    std::fputs(("error: " + printable(error.what()) + "\n").c_str(), stderr);
    return dynamic_cast<const InputError*>(&error) != nullptr ? Exit::bad_input : Exit::failed;
  }
}

}  // namespace
}  // namespace gpclab::cli

int main(int count, char** words) {
  return static_cast<int>(gpclab::cli::guarded({words + 1, words + count}));
}
