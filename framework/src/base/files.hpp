// Reading and writing files safely, hashing their content, and finding the installed files.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct z_stream_s;

namespace gpclab {

/// Reads a file piece by piece, and decompresses it if it is gzip. Throws InputError if any of it
/// cannot be read.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// Appends the next piece. Returns false at the end of the file.
  bool append_to(std::string& bytes);

 private:
  /// Reads the next piece into `stored_`. Returns false at the end of the file.
  bool refill();
  bool inflate_to(std::string& bytes);
  /// Starts the next gzip member. Returns false if none follows.
  bool start_member();

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  /// These bytes have been read from the file but not yet used.
  std::string stored_;
  /// The decompressor is null unless the file is gzip.
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> gzip_;
  bool between_members_ = false;
  long read_ = 0;
  long inflated_ = 0;
};

std::string read_file(const std::filesystem::path& path);

/// Replaces a file in one step, so that a reader finds the old content or the new, never a part.
/// Throws std::system_error, and leaves the old content, if the new cannot be written.
class AtomicFile {
 public:
  /// New content is written under a name with this suffix until it is committed.
  static constexpr const char* kPartial = ".partial";

  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view content);
  /// Waits for the disk, so that the file survives a power cut. This takes milliseconds.
  void flush();
  void commit();

 private:
  void require(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path partial_;
  int descriptor_ = -1;
};

void write_atomically(const std::filesystem::path& path, std::string_view content);

/// Creates a new folder, and removes it with all its content on destruction.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const {
    return path_ / name;
  }
  /// Writes a file in the folder and returns its path.
  std::filesystem::path write(const std::string& name, std::string_view content);

 private:
  std::filesystem::path path_;
};

/// Returns a name of 32 hexadecimal digits for `content`, made from its SHA-1 hash.
std::string content_hash(std::string_view content);

/// Returns the CRC-32 of `content` as eight hexadecimal digits.
std::string checksum(std::string_view content);
/// Returns that of the pieces, one after another.
std::string checksum(std::span<const std::string_view> pieces);

/// Returns the folders in an environment variable that lists them with colons between.
std::vector<std::filesystem::path> folders_in(const char* variable);

/// Returns the path of the core library. Built-in plugins and bundled data are found from there.
std::filesystem::path library_file();
/// Returns the installed folder that holds data/, studies/ and templates/.
std::filesystem::path shared_folder();

}  // namespace gpclab
