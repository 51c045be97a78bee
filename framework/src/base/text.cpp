#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace gpclab {
namespace {

/// Levenshtein's distance.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replace = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string dump(std::string_view text, nlohmann::json::error_handler_t on_invalid) {
  return nlohmann::json(text).dump(-1, ' ', false, on_invalid);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) {
    return std::nullopt;
  }
  return number;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return lower;
}

std::string list_names(const std::vector<std::string>& names, std::size_t most) {
  const auto shown = static_cast<std::ptrdiff_t>(std::min(names.size(), most));
  std::string list = fmt::format("{}", fmt::join(names.begin(), names.begin() + shown, ", "));
  if (names.size() > most) {
    list += fmt::format(" and {} more", names.size() - most);
  }
  return list;
}

std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& known) {
  if (known.empty()) {
    return fmt::format("unknown {} '{}'; there are none", what, name);
  }
  const std::string wanted = lower_case(name);
  const auto nearest = std::ranges::min_element(known, {}, [&](const std::string& candidate) {
    return edit_distance(wanted, lower_case(candidate));
  });
  return fmt::format("unknown {} '{}'; the nearest is '{}' (valid: {})", what, name, *nearest,
                     list_names(known));
}

std::string printable(std::string_view text) {
  const auto valid = nlohmann::json::parse(json_string(text)).get<std::string>();
  std::string shown;
  for (const char letter : valid) {
    const auto code = static_cast<unsigned char>(letter);
    shown += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return shown;
}

bool is_utf8(std::string_view text) {
  return dump(text, nlohmann::json::error_handler_t::ignore) == json_string(text);
}

std::string json_string(std::string_view text) {
  return dump(text, nlohmann::json::error_handler_t::replace);
}

}  // namespace gpclab
