#include "base/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <utility>

#include "base/text.hpp"

namespace gpclab {
namespace {

using boost::locale::conv::utf_to_utf;

/// Takes the whole characters from the front of `bytes`.
std::string take_utf16(std::string& bytes, bool little_endian) {
  std::u16string units(bytes.size() / 2, 0);
  for (std::size_t k = 0; k < units.size(); ++k) {
    const auto byte = [&](bool second) {
      return static_cast<unsigned char>(bytes[2 * k + (second ? 1 : 0)]);
    };
    units[k] = 256 * byte(little_endian) + byte(!little_endian);
  }
  if (!units.empty() && units.back() / 1024 == 0xD800 / 1024) {
    units.pop_back();  // the first half of a pair
  }
  bytes.erase(0, 2 * units.size());
  return utf_to_utf<char>(units);
}

std::string from_latin1(const std::string& bytes) {
  std::u16string units(bytes.size(), 0);
  std::ranges::transform(bytes, units.begin(), [](unsigned char byte) { return byte; });
  return utf_to_utf<char>(units);
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& path) : location_{path.string()}, file_(path) {
  file_->append_to(undecoded_);
  const std::string_view start = undecoded_;
  if (start.starts_with("\xFF\xFE") || start.find('\0') == 1) {
    encoding_ = Encoding::little_endian;
  } else if (start.starts_with("\xFE\xFF") || start.find('\0') == 0) {
    encoding_ = Encoding::big_endian;
  }
  refill();
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  position_ = text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

LineReader::LineReader(std::string text, Location before)
    : location_(std::move(before)), text_(std::move(text)) {}

void LineReader::refuse(const std::string& cause) const {
  throw InputError({location_.file, location_.line + std::ssize(ahead_) + 1}, cause);
}

bool LineReader::refill() {
  const bool more = file_ && file_->append_to(undecoded_);
  position_ = 0;
  text_ = encoding_ == Encoding::bytes
              ? std::exchange(undecoded_, {})
              : take_utf16(undecoded_, encoding_ == Encoding::little_endian);
  if (text_.find('\0') != std::string::npos || (!more && text_.empty() && !undecoded_.empty())) {
    throw InputError({location_.file},
                     "this is not text, or it is damaged; export a spreadsheet as CSV, and unpack "
                     "any archive but gzip");
  }
  return more || !text_.empty();
}

bool LineReader::read(std::string& line) {
  line.clear();
  bool ended = false;
  while (!ended && (position_ < text_.size() || refill())) {
    std::string_view rest = std::string_view(text_).substr(position_);
    if (!rest.empty() && std::exchange(after_return_, false) && rest.front() == '\n') {
      ++position_;
      continue;
    }
    const auto* const end =
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
    ended = end != rest.end();
    after_return_ = ended ? *end == '\r' : after_return_;
    line.append(rest.begin(), end);
    position_ += end - rest.begin() + (ended ? 1 : 0);
    if (line.size() > kLongest) {
      refuse(fmt::format("this line is longer than {} MB", kLongest / 1'000'000));
    }
  }
  if (!is_utf8(line)) {
    line = from_latin1(line);
  }
  return ended || !line.empty();
}

bool LineReader::next(std::string& line) {
  if (!ahead_.empty()) {
    line = std::move(ahead_.front());
    ahead_.pop_front();
  } else if (!read(line)) {
    return false;
  }
  ++location_.line;
  return true;
}

const std::string* LineReader::peek(std::size_t ahead) {
  for (std::string line; ahead_.size() <= ahead && read(line);) {
    ahead_.push_back(line);
  }
  return ahead < ahead_.size() ? &ahead_[ahead] : nullptr;
}

std::string read_text(const std::filesystem::path& path, std::size_t most) {
  LineReader lines(path);
  std::string text;
  for (std::string line; lines.next(line);) {
    if (text.append(line).append("\n").size() > most) {
      throw InputError({path.string()},
                       fmt::format("the file is larger than {} MB", most / 1'000'000));
    }
  }
  return text;
}

}  // namespace gpclab
