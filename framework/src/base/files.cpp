#include "base/files.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <atomic>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>
#include <system_error>

#include "gpclab/base/error.hpp"

namespace gpclab {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
  const Location where{path.string()};
  const auto system_cause = [] { return std::generic_category().message(errno); };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) {
    throw InputError(where, "cannot open the file: " + system_cause());
  }
  std::string content;
  std::string chunk(std::size_t{1} << 16U, '\0');
  int count = 0;
  while ((count = gzread(file.get(), chunk.data(), static_cast<unsigned>(chunk.size()))) > 0) {
    content.append(chunk, 0, static_cast<std::size_t>(count));
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) {
    throw InputError(where, "cannot read the file: " + system_cause());
  }
  if (status != Z_OK) {
    throw InputError(where, "the gzip data is damaged or cut short");
  }
  return content;
}

std::string read_text(const fs::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) {
    throw InputError({path.string()}, "this is UTF-16 or a binary file; save it as UTF-8 text");
  }
  if (text.starts_with(kByteOrderMark)) {
    text.erase(0, kByteOrderMark.size());
  }
  return text;
}

void write_atomically(const fs::path& path, std::string_view content) {
  static std::atomic<unsigned long> serial = 0;
  const fs::path partial = fmt::format("{}.{}-{}.partial", path.string(), getpid(), serial++);
  std::ofstream file(partial, std::ios::binary);
  file << content;
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (file) {
    fs::rename(partial, path, error);
  }
  if (!file || error) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw std::system_error(error, "cannot write " + path.string());
  }
}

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

}  // namespace gpclab
