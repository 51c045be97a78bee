// Each gives arbitrary bytes to one kind of reader. Anything but a result or an InputError is a
// fault.
#pragma once

#include <string_view>

namespace gpclab::tests {

/// The first byte chooses the options.
void fuzz_data(std::string_view bytes);
void fuzz_study(std::string_view bytes);
/// The checksum is made right, so that the rest of the loader is reached.
void fuzz_model(std::string_view bytes);

}  // namespace gpclab::tests
