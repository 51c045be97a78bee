#include "gpclab/registry/config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <variant>

#include "base/text.hpp"

namespace gpclab {

struct Config::Data {
  struct Scalar {
    std::string text;
    bool is_plain;
  };
  using Content = std::variant<std::monostate, Scalar, std::vector<Config>, std::vector<Entry>>;

  static Config make(Content content, Location where) {
    return Config(std::make_shared<const Data>(Data{std::move(content), std::move(where)}));
  }

  [[nodiscard]] const Scalar* plain() const {
    const auto* const scalar = std::get_if<Scalar>(&content);
    return scalar != nullptr && scalar->is_plain ? scalar : nullptr;
  }

  [[nodiscard]] std::optional<double> number() const {
    return plain() != nullptr ? parse_number(plain()->text) : std::nullopt;
  }

  [[nodiscard]] std::optional<bool> flag() const {
    const std::string word = plain() != nullptr ? lower_case(plain()->text) : "";
    return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
  }

  Content content;
  Location where;
};

Config::Config(Location where) : Config(Data::make({}, std::move(where))) {}

Config Config::plain(std::string text, Location where) {
  return Data::make(Data::Scalar{std::move(text), true}, std::move(where));
}

Config Config::quoted(std::string text, Location where) {
  return Data::make(Data::Scalar{std::move(text), false}, std::move(where));
}

Config Config::of(double number, Location where) {
  return plain(fmt::format("{}", number), std::move(where));
}

Config Config::list(std::vector<Config> items, Location where) {
  return Data::make(std::move(items), std::move(where));
}

Config Config::map(std::vector<Entry> entries, Location where) {
  return Data::make(std::move(entries), std::move(where));
}

bool Config::is_null() const { return std::holds_alternative<std::monostate>(node_->content); }
bool Config::is_scalar() const { return std::holds_alternative<Data::Scalar>(node_->content); }
bool Config::is_number() const { return node_->number().has_value(); }
bool Config::is_list() const { return std::holds_alternative<std::vector<Config>>(node_->content); }
bool Config::is_map() const { return std::holds_alternative<std::vector<Entry>>(node_->content); }
const Location& Config::location() const { return node_->where; }

void Config::reject(std::string_view expected) const {
  std::string found = "nothing";
  if (is_scalar()) {
    found = fmt::format("{}'{}'", node_->plain() != nullptr ? "" : "the quoted text ", text());
  } else if (!is_null()) {
    found = is_list() ? "a list" : "a map";
  }
  throw InputError(location(), fmt::format("expected {}, found {}", expected, found));
}

const std::string& Config::text() const {
  if (!is_scalar()) {
    reject("text");
  }
  return std::get<Data::Scalar>(node_->content).text;
}

double Config::number() const {
  const auto value = node_->number();
  if (!value) {
    reject("a finite number");
  }
  return *value;
}

std::int64_t Config::integer() const {
  const auto value = node_->number();
  if (!value || *value != std::trunc(*value) || std::abs(*value) >= 0x1p53) {
    reject("a whole number (below 2^53)");
  }
  return static_cast<std::int64_t>(*value);
}

bool Config::flag() const {
  const auto value = node_->flag();
  if (!value) {
    reject("true or false");
  }
  return *value;
}

const std::vector<Config>& Config::items() const {
  if (!is_list()) {
    reject("a list");
  }
  return std::get<std::vector<Config>>(node_->content);
}

std::vector<Config> Config::as_list() const { return is_list() ? items() : std::vector{*this}; }

const std::vector<Config::Entry>& Config::entries() const {
  if (!is_map()) {
    reject("a map of keys and values");
  }
  return std::get<std::vector<Entry>>(node_->content);
}

const Config* Config::find(std::string_view key) const {
  const auto entry = std::ranges::find(entries(), key, &Entry::key);
  return entry != entries().end() ? &entry->value : nullptr;
}

const Config& Config::at(std::string_view key) const {
  const Config* const value = find(key);
  if (value == nullptr) {
    throw InputError(location(), fmt::format("the key '{}' is missing", key));
  }
  return *value;
}

Config Config::with(const std::string& key, const Config& value) const {
  std::vector<Entry> changed = entries();
  if (const auto entry = std::ranges::find(changed, key, &Entry::key); entry != changed.end()) {
    entry->value = value;
  } else {
    changed.push_back({key, value, value.location()});
  }
  return map(std::move(changed), location());
}

Config Config::located_at(const Location& where) const {
  Data::Content content = node_->content;
  if (auto* const items = std::get_if<std::vector<Config>>(&content)) {
    for (Config& item : *items) {
      item = item.located_at(where);
    }
  } else if (auto* const entries = std::get_if<std::vector<Entry>>(&content)) {
    for (Entry& entry : *entries) {
      entry = {entry.key, entry.value.located_at(where), where};
    }
  }
  return Data::make(std::move(content), where);
}

std::string Config::json() const {
  if (is_null()) {
    return "null";
  }
  if (is_scalar()) {
    if (const auto value = node_->flag()) {
      return *value ? "true" : "false";
    }
    return is_number() ? fmt::format("{}", number()) : json_string(text());
  }
  std::vector<std::string> parts;
  if (is_list()) {
    std::ranges::transform(items(), std::back_inserter(parts), &Config::json);
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  for (const Entry& entry : entries()) {
    parts.push_back(json_string(entry.key) + ": " + entry.value.json());
  }
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

Matrix read_rows(const Config& rows) {
  if (!rows.is_list() || rows.items().empty() || !rows.items()[0].is_list()) {
    rows.reject("a list of rows, such as [[1, 0], [0, 1]]");
  }
  Matrix matrix(rows.items().size(), rows.items()[0].items().size());
  for (Index i = 0; const Config& row : rows.items()) {
    if (std::ssize(row.items()) != matrix.cols()) {
      row.reject(fmt::format("a row of {} numbers, like the first", matrix.cols()));
    }
    std::ranges::transform(row.items(), matrix.row(i++).begin(), &Config::number);
  }
  return matrix;
}

}  // namespace gpclab
