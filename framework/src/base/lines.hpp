#pragma once

#include <deque>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "gpclab/base/error.hpp"

namespace gpclab {

/// The lines of a text file as UTF-8, whether it is that, UTF-16 or Latin-1, and however they end.
/// It holds only the lines that have been peeked at.
class LineReader {
 public:
  static constexpr std::size_t kLongest = 50'000'000;

  explicit LineReader(const std::filesystem::path& path);
  /// Text that is already in memory. The first line's number is one more than `before`'s.
  LineReader(std::string text, Location before);

  /// False at the end.
  bool next(std::string& line);
  /// The line that `next` will give after `ahead` others, or null.
  const std::string* peek(std::size_t ahead);
  /// Of the line that `next` gave last.
  [[nodiscard]] const Location& location() const { return location_; }

 private:
  enum class Encoding { bytes, little_endian, big_endian };

  bool read(std::string& line);
  bool refill();
  [[noreturn]] void refuse(const std::string& cause) const;

  Location location_;
  std::optional<InputFile> file_;
  Encoding encoding_ = Encoding::bytes;
  std::string undecoded_;
  std::string text_;
  std::size_t position_ = 0;
  bool after_return_ = false;
  std::deque<std::string> ahead_;
};

/// All of the lines, each with a line feed. Throws InputError beyond `most` bytes.
std::string read_text(const std::filesystem::path& path, std::size_t most);

}  // namespace gpclab
