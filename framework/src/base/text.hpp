// Numbers and names in text, independent of the locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpclab {

/// The finite decimal number that all of `text` spells, if it spells one.
std::optional<double> parse_number(std::string_view text);

/// `text` without the white space around it.
std::string_view trim(std::string_view text);

std::string lower_case(std::string_view text);

/// "1 row" or "2 rows".
std::string counted(long count, std::string_view noun);

/// "a, b, c", cut short after `most` names.
std::string list_names(const std::vector<std::string>& names, std::size_t most = 24);

/// The message for a name that is not among `known`: it suggests the nearest and lists them all.
std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& known);

/// `text` with control characters spelt out and invalid UTF-8 replaced, fit for a terminal.
std::string printable(std::string_view text);

/// The characters of UTF-8 text.
long characters(std::string_view text);

bool is_utf8(std::string_view text);

/// `text` as one word of a POSIX shell, in quotes if it needs them.
std::string shell_word(std::string_view text);

/// `text` as a JSON string, which is also a YAML string.
std::string json_string(std::string_view text);

}  // namespace gpclab
