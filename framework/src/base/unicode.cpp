#include "gpclab/base/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

namespace gpclab {
namespace {

std::string normalized(std::string_view text, utf8proc_option_t form) {
  // No character below U+00C0 has a canonical decomposition, or combines with the one before it.
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0xC3; })) {
    return std::string(text);
  }
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | form));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) {
    throw std::bad_alloc();
  }
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

}  // namespace

std::string nfc(std::string_view text) { return normalized(text, UTF8PROC_COMPOSE); }

std::string nfd(std::string_view text) { return normalized(text, UTF8PROC_DECOMPOSE); }

}  // namespace gpclab
