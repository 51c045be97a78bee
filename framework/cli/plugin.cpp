#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "command_line.hpp"
#include "gpclab/registry/registry.hpp"
#include "report/text_table.hpp"

namespace gpclab::cli {
namespace {

void list_components(const Registry& registry) {
  std::vector<std::vector<std::string>> rows{{"kind", "name", "plugin", "description"}};
  for (const Registry::Entry* entry : registry.entries()) {
    const std::string& description = entry->schema.description;
    rows.push_back(
        {entry->kind, entry->schema.name, entry->library->file.stem().string(),
         description.substr(0, std::min(description.find(". "), description.size() - 1))});
  }
  fmt::print("{}", text_table(rows, rows.front().size()));
}

void describe_options(const Schema& schema, const std::string& indent) {
  for (const Option& option : schema.options) {
    std::string fallback = option.is_required ? "required" : "optional";
    if (option.fallback) {
      fallback = "default " +
                 (option.fallback->is_scalar() ? option.fallback->text() : option.fallback->json());
    } else if (option.type == Option::Type::hyperparameter) {
      fallback = "by default taken from the data";
    }
    fmt::print("{0}{1}: {2}; {3}\n{0}    {4}\n", indent, option.name, option.expectation(),
               fallback, option.description);
    for (const Schema& variant : option.variants) {
      fmt::print("{}    {}: {}\n", indent, variant.name, variant.description);
      describe_options(variant, indent + "      ");
    }
  }
}

/// A name may belong to several kinds; KIND/NAME picks one.
void describe_component(const Registry& registry, const std::string& name) {
  std::set<std::string> names;
  int found = 0;
  for (const Registry::Entry* entry : registry.entries()) {
    const Schema& schema = entry->schema;
    names.insert(schema.name);
    if (name != schema.name && name != entry->kind + "/" + schema.name) {
      continue;
    }
    fmt::print("{}{} ({}, from {})\n{}\n", found++ > 0 ? "\n" : "", schema.name, entry->kind,
               entry->library->file.filename().string(), schema.description);
    if (!schema.citation.empty()) {
      fmt::print("Source: {}\n", schema.citation);
    }
    fmt::print("\n{}\n", schema.options.empty() ? "It has no options." : "Options:");
    describe_options(schema, "  ");
  }
  if (found == 0) {
    throw InputError(unknown_name("component", name, {names.begin(), names.end()}));
  }
}

}  // namespace

Exit plugin_command(const Arguments& arguments) {
  const std::string usage = "gpclab plugin list | describe NAME";
  CommandLine line(
      usage +
      "\n\nLists the components of the built-in plugins and of those in GPCLAB_PLUGIN_PATH,\n"
      "or shows one component's options and defaults.");
  const auto operands = line.parse(arguments, 1, 2);
  if (!operands) {
    return Exit::done;
  }
  const std::string& action = operands->front();
  if (action != "list" && action != "describe") {
    throw InputError(unknown_name("plugin command", action, {"list", "describe"}));
  }
  if (operands->size() != (action == "list" ? 1 : 2)) {
    throw InputError("usage: " + usage);
  }
  Registry registry;
  registry.load_default_plugins();
  if (action == "list") {
    list_components(registry);
  } else {
    describe_component(registry, operands->back());
  }
  return Exit::done;
}

}  // namespace gpclab::cli
