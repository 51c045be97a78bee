// Paths within a configuration, and the paths of files that it names.
#include <fmt/format.h>

#include <charconv>

#include "base/files.hpp"
#include "gpclab/registry/config.hpp"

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

}  // namespace

Config Config::with_path(std::string_view path, const Config& value,
                         const std::string& shorthand) const {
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
        !is_list() || index >= items().size()) {
      throw InputError(where, fmt::format("there is no list with an item [{}] there", digits));
    }
    std::vector<Config> list = items();
    list[index] = list[index].with_path(path.substr(close + 1), value, shorthand);
    return Config::list(std::move(list), location());
  }
  path.remove_prefix(path.front() == '.' ? 1 : 0);
  const std::string key(path.substr(0, path.find_first_of(".[")));
  if (key.empty()) {
    throw InputError(where, "the key is not a path like methods.a.kernel.terms[0].variance");
  }
  const bool swept = is_map() && find("sweep") != nullptr && key != "sweep";
  Config map = is_map() && !swept ? *this : Config::map({}, where);
  if (swept || is_scalar() || is_list()) {
    map = map.with(is_name(*this) ? shorthand : "value", *this);
  }
  const Config* const child = map.find(key);
  return map.with(key, (child != nullptr ? *child : Config(where))
                           .with_path(path.substr(key.size()), value, shorthand));
}

std::filesystem::path find_data_file(const Config& name, const std::filesystem::path& first) {
  std::vector<std::filesystem::path> folders = folders_in("GPCLAB_DATA");
  folders.insert(folders.begin(), first);
  folders.push_back(shared_folder() / "data");
  for (const auto& folder : folders) {
    if (std::error_code ignored; std::filesystem::exists(folder / name.text(), ignored)) {
      return folder / name.text();
    }
  }
  throw InputError(name.location(),
                   fmt::format("cannot find the data file '{}' in '{}', in the folders of "
                               "GPCLAB_DATA, or among the bundled data sets",
                               name.text(), first.empty() ? "." : first.string()));
}

}  // namespace gpclab
