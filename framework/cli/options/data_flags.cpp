#include "options/data_flags.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace gpclab::cli {
namespace {

std::string flag_for(std::string key) {
  std::ranges::replace(key, '_', '-');
  return key;
}

struct FlagHelp {
  const char* placeholder;
  const char* usage = "";
};

FlagHelp help_for(const Option& option) {
  static const std::map<std::string, FlagHelp> special{
      {"test", {"FILE"}},
      {"classes", {"NAME", " Give the option once for each, or once with commas between them."}},
      {"class_weights", {"VALUE", " Write the factors as in yes=3,no=1."}},
      {"max_categories", {"N"}},
      {"weights", {"NAME"}},
      {"offset", {"NAME"}},
      {"exposure", {"NAME"}},
      {"trials", {"NAME"}},
      {"groups", {"NAME"}}};
  if (const auto found = special.find(option.name); found != special.end()) {
    return found->second;
  }
  return option.type == Option::Type::any ? FlagHelp{"NAME", " Give the option once for each."}
                                          : FlagHelp{"VALUE"};
}

/// Reads the values of --class-weights: `balanced`, a YAML map, or LABEL=FACTOR, of which one value
/// may have several with commas between them.
Config class_weights_from(const std::vector<std::string>& words, const Location& where) {
  if (words == std::vector<std::string>{"balanced"}) {
    return Config::plain(words[0], where);
  }
  if (words.size() == 1 && words[0].starts_with('{')) {
    return Config::parse(words[0], where.file);
  }
  std::vector<Config::Entry> entries;
  for (const std::string& word : words) {
    for (std::size_t start = 0; start == 0 || start < word.size();) {
      // A label such as <=50K has a sign of its own, and another may have a comma.
      const std::size_t end = std::min(word.find(',', word.find('=', start)), word.size());
      const std::string pair = word.substr(start, end - start);
      const std::size_t sign = pair.rfind('=');
      if (sign == std::string::npos) {
        Config::plain(pair, where).reject("'balanced', or LABEL=FACTOR as in yes=3,no=1");
      }
      entries.push_back({pair.substr(0, sign), Config::plain(pair.substr(sign + 1), where), where});
      start = end + 1;
    }
  }
  return Config::map(std::move(entries), where);
}

}  // namespace

DataFlags::DataFlags(CommandLine& line, std::vector<std::string> more) {
  const std::map<std::string, std::string> singular{{"classes", "class"},
                                                    {"dates", "date"},
                                                    {"features", "feature"},
                                                    {"variables", "variable"},
                                                    {"test_variables", "test-variable"}};
  more.insert(more.end(), {"delimiter", "decimal", "header", "skip", "sheet", "variables"});
  for (const std::string& key : more) {
    const Option& option = *std::ranges::find(data_file_schema().options, key, &Option::name);
    const std::string names = singular.contains(key)
                                  ? fmt::format("{},{}", singular.at(key), flag_for(key))
                                  : flag_for(key);
    const FlagHelp help = help_for(option);
    line.option(names.c_str(), help.placeholder, given_[key],
                (option.description + help.usage).c_str());
  }
}

std::vector<std::string> DataFlags::training() {
  return {"target",   "task",    "features", "drop",          "text",
          "dates",    "classes", "weights",  "class_weights", "offset",
          "exposure", "trials",  "groups",   "missing",       "max_categories"};
}

Config DataFlags::entry(const std::string& file) const {
  std::vector<Config::Entry> entries{{"file", Config::quoted(file)}};
  for (const auto& [key, words] : given_) {
    const Location where{key == "test" ? "" : fmt::format("--{}", flag_for(key))};
    std::vector<Config> values;
    for (const std::string& word : words) {
      values.push_back(Config::plain(word, where));
    }
    if (key == "class_weights" && !words.empty()) {
      entries.push_back({key, class_weights_from(words, where), where});
    } else if (!values.empty()) {
      entries.push_back({key, values.size() == 1 ? values[0] : Config::list(values, where), where});
    }
  }
  return resolve_data_file(Config::map(std::move(entries)));
}

}  // namespace gpclab::cli
