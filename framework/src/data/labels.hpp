// From a column of labels to classes.
#pragma once

#include "data/columns.hpp"

namespace gpclab {

/// Whether a target column holds real values, and not labels.
bool looks_real(const Column& column);

/// The first row whose word differs from an earlier one only in case, and that earlier word.
std::optional<std::pair<Index, std::string>> change_of_case(const Column& column);

/// The declared classes, or else the column's own, sorted. Labels that are numbers get their
/// shortest spelling, unless the user called the column text or two labels would then merge.
std::vector<std::string> classes_of(const ColumnReader& reader, const Column& column,
                                    const ReadOptions& options, bool called_text);

}  // namespace gpclab
