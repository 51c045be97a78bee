// Tables in each format. Whatever their text is, it stays text.
#pragma once

#include "report/sheets.hpp"

namespace gpclab {

std::string html_text(std::string_view text);
std::string latex_text(std::string_view text);
std::string markdown_text(std::string_view text);

/// The rows and the note, for a terminal.
std::string as_plain(const Sheet& sheet);
std::string as_html(const Sheet& sheet);
/// A `table` that needs the packages booktabs and graphicx.
std::string as_latex(const Sheet& sheet);
std::string as_markdown(const Sheet& sheet);
/// A mean gets all of its digits, and columns for its error and its number of cells.
std::string as_csv(const Sheet& sheet);

}  // namespace gpclab
