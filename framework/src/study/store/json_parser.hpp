// Parsing the JSON of a stored cell, whose matrices may have millions of rows.
#pragma once

#include "study/store/record_json.hpp"

namespace gpclab {

/// Works like parse_json, but packs the record's targets and predictions into binary values. As
/// lists of rows, they would take ten times the memory.
Json parse_record_json(std::string_view text);

/// Reads one of those binary values.
Matrix unpack_matrix(const Json& packed);

}  // namespace gpclab
