// From a column of labels to classes.
#pragma once

#include "data/columns.hpp"

namespace gpclab {

/// Whether a target column holds real values, and not labels.
bool looks_real(const Column& column);

/// A notice of the first two words that differ only in case, in the width of their letters, in
/// invisible characters, in spaces, or in a final full stop.
std::optional<std::string> look_alike_notice(const ColumnReader& reader, const Column& column);

/// The declared classes, or else the column's own, sorted. Labels that are numbers get their
/// shortest spelling, unless the user called the column text or two labels would then merge.
std::vector<std::string> classes_of(const ColumnReader& reader, const Column& column,
                                    const ReadOptions& options, bool called_text);

}  // namespace gpclab
