#include "gpclab/base/error.hpp"

#include <fmt/format.h>

namespace gpclab {

std::string Location::text() const {
  if (line <= 0) {
    return file;
  }
  return column > 0 ? fmt::format("{}:{}:{}", file, line, column)
                    : fmt::format("{}:{}", file, line);
}

InputError::InputError(const Location& where, const std::string& cause)
    : std::runtime_error(where.file.empty() ? cause : where.text() + ": " + cause),
      located_(!where.file.empty()) {}

}  // namespace gpclab
