#include "base/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <zlib.h>

#include <fcntl.h>
#include <atomic>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>

#include "gpclab/base/error.hpp"

namespace gpclab {

namespace fs = std::filesystem;

namespace {

constexpr unsigned kPiece = 1U << 16U;
constexpr std::string_view kGzipSignature = "\x1F\x8B";

void end_inflating(z_stream* stream) {
  inflateEnd(stream);
  delete stream;
}

}  // namespace

// zlib's own gzread would silently drop whatever follows the compressed data.
InputFile::InputFile(const fs::path& path)
    : name_(path.string()),
      file_(std::fopen(path.c_str(), "rbe"), std::fclose),
      gzip_(nullptr, end_inflating) {
  if (!file_) {
    throw InputError({name_}, "cannot open the file: " + std::generic_category().message(errno));
  }
  if (refill() && stored_.starts_with(kGzipSignature)) {
    constexpr int kWithGzipHeader = 16;
    gzip_.reset(new z_stream{});
    if (inflateInit2(gzip_.get(), MAX_WBITS + kWithGzipHeader) != Z_OK) {
      throw std::bad_alloc();
    }
  }
}

bool InputFile::refill() {
  const std::size_t before = stored_.size();
  stored_.resize(before + kPiece);
  const std::size_t count = std::fread(&stored_[before], 1, kPiece, file_.get());
  if (std::ferror(file_.get()) != 0) {
    throw InputError({name_}, "cannot read the file: " + std::generic_category().message(errno));
  }
  stored_.resize(before + count);
  read_ += static_cast<long>(count);
  return count > 0;
}

bool InputFile::append_to(std::string& bytes) {
  if (gzip_) {
    return inflate_to(bytes);
  }
  const bool more = !stored_.empty() || refill();
  bytes += stored_;
  stored_.clear();
  return more;
}

bool InputFile::inflate_to(std::string& bytes) {
  // Real data expands less than this. A file made to exhaust memory expands about twice as much.
  constexpr long kMostExpansion = 500;
  constexpr long kAlwaysAllowed = 100'000'000;

  const std::size_t before = bytes.size();
  bytes.resize(before + kPiece);
  gzip_->next_out = reinterpret_cast<Bytef*>(&bytes[before]);
  gzip_->avail_out = kPiece;
  while (gzip_->avail_out > 0 && (!between_members_ || start_member())) {
    if (stored_.empty()) {
      refill();
    }
    gzip_->next_in = reinterpret_cast<Bytef*>(stored_.data());
    gzip_->avail_in = stored_.size();
    const int status = inflate(gzip_.get(), Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw InputError({name_}, "the gzip data is damaged or cut short");
    }
    stored_.erase(0, stored_.size() - gzip_->avail_in);
    between_members_ = status == Z_STREAM_END;
  }
  bytes.erase(bytes.size() - gzip_->avail_out);
  inflated_ += kPiece - gzip_->avail_out;
  if (inflated_ > std::max(kMostExpansion * (read_ - std::ssize(stored_)), kAlwaysAllowed)) {
    throw InputError(
        {name_},
        fmt::format(
            "the file expands to over {} times its size; if that is right, decompress it first",
            kMostExpansion));
  }
  return bytes.size() > before;
}

bool InputFile::start_member() {
  // Archives pad with zeros, and editors add a line end.
  constexpr std::string_view kPadding("\0\r\n", 3);
  do {
    stored_.erase(0, stored_.find_first_not_of(kPadding));
  } while (stored_.size() < kGzipSignature.size() && refill());
  if (stored_.empty()) {
    return false;
  }
  if (!stored_.starts_with(kGzipSignature)) {
    throw InputError({name_},
                     "bytes that are not compressed follow the gzip data; if they are rows, append "
                     "them to the unpacked file, or compress them first");
  }
  return inflateReset(gzip_.get()) == Z_OK;
}

std::string read_file(const fs::path& path) {
  InputFile file(path);
  std::string bytes;
  std::error_code unknown;  // A pipe has no size.
  if (const std::uintmax_t size = file_size(path, unknown); !unknown) {
    bytes.reserve(size);
  }
  while (file.append_to(bytes)) {
  }
  return bytes;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  // Processes on machines that share a folder may have the same id, so the serial starts at random.
  static std::atomic<std::uint64_t> serial = std::random_device()();
  partial_ = fmt::format("{}.{}-{}{}", path_.string(), getpid(), serial++, kPartial);
  if (std::error_code unknown; exists(path_, unknown) && !is_regular_file(path_, unknown)) {
    throw InputError({path_.string()}, "this is not a plain file, so it is left alone");
  }
  descriptor_ = open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  require(descriptor_ >= 0);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
  if (!partial_.empty()) {
    unlink(partial_.c_str());
  }
}

void AtomicFile::require(bool succeeded) const {
  if (const int cause = errno; !succeeded) {
    throw std::system_error(cause, std::generic_category(), "cannot write " + path_.string());
  }
}

void AtomicFile::write(std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = ::write(descriptor_, content.data(), content.size());
    require(count >= 0 || errno == EINTR);
    content.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void AtomicFile::flush() { require(fsync(descriptor_) == 0); }

void AtomicFile::commit() {
  require(close(std::exchange(descriptor_, -1)) == 0);
  require(std::rename(partial_.c_str(), path_.c_str()) == 0);
  partial_.clear();
}

void write_atomically(const fs::path& path, std::string_view content) {
  AtomicFile file(path);
  file.write(content);
  file.commit();
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "gpclab-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create a temporary folder");
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

fs::path TemporaryFolder::write(const std::string& name, std::string_view content) {
  create_directories((path_ / name).parent_path());
  write_atomically(path_ / name, content);
  return path_ / name;
}

std::string checksum(std::span<const std::string_view> pieces) {
  uLong sum = 0;
  for (const std::string_view piece : pieces) {
    if (!piece.empty()) {  // A null pointer would restart the sum.
      sum = crc32_z(sum, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
    }
  }
  return fmt::format("{:08x}", sum);
}

std::string checksum(std::string_view content) { return checksum(std::span(&content, 1)); }

std::string content_hash(std::string_view content) {
  const boost::uuids::name_generator_sha1 generator(boost::uuids::ns::oid());
  const boost::uuids::uuid name = generator(content.data(), content.size());
  return fmt::format("{:02x}", fmt::join(name.begin(), name.end(), ""));
}

std::vector<fs::path> folders_in(const char* variable) {
  const char* const value = std::getenv(variable);
  std::istringstream list(value != nullptr ? value : "");
  std::vector<fs::path> folders;
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) {
      folders.emplace_back(folder);
    }
  }
  return folders;
}

fs::path library_file() { return fs::canonical(boost::dll::this_line_location()); }

fs::path shared_folder() { return library_file().parent_path().parent_path() / "share" / "gpclab"; }

}  // namespace gpclab
