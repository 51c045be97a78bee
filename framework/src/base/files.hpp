#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gpclab {

/// The bytes of a file, decompressed if it is gzip. Throws InputError if they cannot all be read.
std::string read_file(const std::filesystem::path& path);

/// read_file without a byte-order mark. Throws InputError for UTF-16 and other binary content.
std::string read_text(const std::filesystem::path& path);

/// Replaces a file in one step, so that a reader finds the old content or the new, never a part.
void write_atomically(const std::filesystem::path& path, std::string_view content);

/// A 32-digit hexadecimal name for `content`, from its SHA-1 hash.
std::string content_hash(std::string_view content);

/// The folders that an environment variable lists, separated by colons.
std::vector<std::filesystem::path> folders_in(const char* variable);

/// Where libgpclab is. Built-in plugins and bundled data are found from there.
std::filesystem::path library_file();

}  // namespace gpclab
