#include "study/override.hpp"

#include <fmt/format.h>

#include <charconv>

namespace gpclab {
namespace {

/// Whether a value, or the first of its sweep, is a word and not a number or a list.
bool is_name(const Config& value) {
  if (value.is_map()) {
    const Config* const sweep = value.find("sweep");
    return sweep != nullptr && sweep->is_list() && !sweep->items().empty() &&
           is_name(sweep->items().front());
  }
  return value.is_scalar() && !value.is_number();
}

/// `node` with the value at `path` replaced. On the way, a name is short for {`shorthand`: name},
/// and numbers for {value: numbers}.
Config assign(const Config& node, std::string_view path, const Config& value,
              const std::string& shorthand) {
  const Location& where = value.location();
  if (path.empty()) {
    return value;
  }
  if (path.front() == '[') {
    std::size_t index = 0;
    const std::size_t close = path.find(']');
    const std::string_view digits = path.substr(1, close - 1);
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
    if (close == std::string_view::npos || error != std::errc() || end != digits.end() ||
        !node.is_list() || index >= node.items().size()) {
      throw InputError(where, fmt::format("there is no list with an item [{}] there", digits));
    }
    std::vector<Config> items = node.items();
    items[index] = assign(items[index], path.substr(close + 1), value, shorthand);
    return Config::list(std::move(items), node.location());
  }
  path.remove_prefix(path.front() == '.' ? 1 : 0);
  const std::string key(path.substr(0, path.find_first_of(".[")));
  if (key.empty()) {
    throw InputError(where, "the key is not a path like methods.a.kernel.terms[0].variance");
  }
  const bool swept = node.is_map() && node.find("sweep") != nullptr && key != "sweep";
  Config map = node.is_map() && !swept ? node : Config::map({}, where);
  if (swept || node.is_scalar() || node.is_list()) {
    map = map.with(is_name(node) ? shorthand : "value", node);
  }
  const Config* const child = map.find(key);
  return map.with(key, assign(child != nullptr ? *child : Config(where), path.substr(key.size()),
                              value, shorthand));
}

}  // namespace

Config apply_override(const Config& study, std::string_view assignment) {
  const Location where{fmt::format("--set {}", assignment)};
  const std::size_t equals = assignment.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw InputError(where, "expected KEY=VALUE");
  }
  const Config value = Config::parse(assignment.substr(equals + 1), where.file).located_at(where);
  return assign(study, assignment.substr(0, equals), value,
                assignment.starts_with("datasets.") ? "file" : "type");
}

}  // namespace gpclab
