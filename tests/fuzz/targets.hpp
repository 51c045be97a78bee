// Each gives arbitrary bytes to one kind of reader. Anything but a result or an InputError is a
// fault.
#pragma once

#include <string_view>

namespace gpclab::tests {

/// The first byte chooses the options.
void fuzz_data(std::string_view bytes);
/// So it does here. The rest is a sheet, and after each ~ the shared strings, the styles, the list
/// of sheets and the links. Those that are left out are valid.
void fuzz_workbook(std::string_view bytes);
void fuzz_study(std::string_view bytes);
/// The checksum is made right, so that the rest of the loader is reached.
void fuzz_model(std::string_view bytes);

}  // namespace gpclab::tests
