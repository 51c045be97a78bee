// The cells of a row of delimited text (RFC 4180), in and out.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gpclab {

/// Cuts a line into cells, without the quotes and spaces around them. A space as the delimiter
/// stands for any run of spaces and tabs. While a quote is open, `more` gives the next line, or
/// null. Returns what is wrong with the row, or null.
const char* split_row(std::string_view line, char delimiter, std::vector<std::string>& cells,
                      const std::function<const std::string*()>& more = {});

/// `text` as one field. An apostrophe goes before text that a spreadsheet would take for a formula.
std::string csv_field(std::string_view text);

/// A cell without the apostrophe that csv_field would have added.
std::string_view without_formula_guard(std::string_view cell);

/// The fields of all the cells, and a line feed.
std::string csv_row(const std::vector<std::string>& cells);

}  // namespace gpclab
