#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct z_stream_s;

namespace gpclab {

/// The bytes of a file, piece by piece, decompressed if it is gzip. Throws InputError if they
/// cannot all be read.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// Appends the next piece. False at the end.
  bool append_to(std::string& bytes);

 private:
  /// Reads the next piece into `stored_`. False at the end.
  bool refill();
  bool inflate_to(std::string& bytes);
  /// After a gzip member: whether another follows.
  bool start_member();

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  /// Bytes of the file that have not been used yet.
  std::string stored_;
  /// Null unless the file is gzip.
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
  /// The ending of the names under which content waits.
  static constexpr const char* kPartial = ".partial";

  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view content);
  /// Waits for the disk, so that the file outlasts a power cut. It takes milliseconds.
  void flush();
  void commit();

 private:
  void require(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path partial_;
  int descriptor_ = -1;
};

void write_atomically(const std::filesystem::path& path, std::string_view content);

/// A new folder, which is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const {
    return path_ / name;
  }
  /// Returns the file's path.
  std::filesystem::path write(const std::string& name, std::string_view content);

 private:
  std::filesystem::path path_;
};

/// A 32-digit hexadecimal name for `content`, from its SHA-1 hash.
std::string content_hash(std::string_view content);

/// The CRC-32 of `content`, in eight hexadecimal digits.
std::string checksum(std::string_view content);

/// The folders that an environment variable lists, separated by colons.
std::vector<std::filesystem::path> folders_in(const char* variable);

/// Where libgpclab is. Built-in plugins and bundled data are found from there.
std::filesystem::path library_file();
/// What comes with it: data/, studies/ and templates/.
std::filesystem::path shared_folder();

}  // namespace gpclab
