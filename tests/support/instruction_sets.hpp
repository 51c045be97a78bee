// The support of the tests in vectorized/, which scripts/test-aarch64 builds without the libraries.
#pragma once

#include <functional>

#include "support/catch.hpp"

namespace gpclab::tests {

/// Runs `check` with the vectorised code on each instruction set that this machine has.
void on_every_instruction_set(const std::function<void()>& check);

}  // namespace gpclab::tests
