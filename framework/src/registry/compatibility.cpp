#include "registry/compatibility.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "gpclab/registry/plugin.hpp"

namespace gpclab {
namespace {

bool holds(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

template <class Plain>
std::optional<Plain> read_at(std::string_view bytes, std::uint64_t offset) {
  if (!holds(bytes, offset, sizeof(Plain))) {
    return std::nullopt;
  }
  Plain value;
  std::memcpy(&value, bytes.data() + offset, sizeof(Plain));
  return value;
}

std::string_view up_to_null(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

/// The section headers, or nothing if any of them or of their sections lies beyond the file's end.
std::optional<std::vector<Elf64_Shdr>> sections(std::string_view bytes, const Elf64_Ehdr& header) {
  std::vector<Elf64_Shdr> all;
  for (std::uint64_t i = 0; i < header.e_shnum; ++i) {
    const auto section = read_at<Elf64_Shdr>(bytes, header.e_shoff + i * sizeof(Elf64_Shdr));
    if (!section ||
        (section->sh_type != SHT_NOBITS && !holds(bytes, section->sh_offset, section->sh_size))) {
      return std::nullopt;
    }
    all.push_back(*section);
  }
  return all;
}

std::optional<std::string> mismatch(const PluginDescriptor& theirs) {
  const PluginDescriptor ours;
  const auto differ = [](std::string_view what, const auto& built, const auto& needed) {
    return fmt::format("it was built with {} {}, but this gpclab needs {}; rebuild it", what, built,
                       needed);
  };
  const auto abi = [](const PluginDescriptor& descriptor) {
    return up_to_null({descriptor.compiler_abi.data(), descriptor.compiler_abi.size()});
  };
  if (theirs.api_version != ours.api_version) {
    return differ("plugin API version", theirs.api_version, ours.api_version);
  }
  if (abi(theirs) != abi(ours)) {
    return differ("the compiler ABI", abi(theirs), abi(ours));
  }
  if (theirs.eigen_version != ours.eigen_version) {
    return differ("Eigen", fmt::to_string(fmt::join(theirs.eigen_version, ".")),
                  fmt::to_string(fmt::join(ours.eigen_version, ".")));
  }
  if (theirs.eigen_alignment != ours.eigen_alignment) {
    return differ("the Eigen alignment (EIGEN_MAX_ALIGN_BYTES)", theirs.eigen_alignment,
                  ours.eigen_alignment);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> incompatibility(std::string_view library) {
  const auto header = read_at<Elf64_Ehdr>(library, 0);
  if (!header || !library.starts_with(ELFMAG) || header->e_ident[EI_CLASS] != ELFCLASS64) {
    return "it is not a 64-bit shared library";
  }
  const auto table = sections(library, *header);
  if (!table || header->e_shstrndx >= table->size() ||
      (*table)[header->e_shstrndx].sh_type != SHT_STRTAB) {
    return "the file is cut short or damaged; rebuild it";
  }
  const Elf64_Shdr& strings = (*table)[header->e_shstrndx];
  const std::string_view names = library.substr(strings.sh_offset, strings.sh_size);
  for (const Elf64_Shdr& section : *table) {
    if (section.sh_name < names.size() &&
        up_to_null(names.substr(section.sh_name)) == GPCLAB_DESCRIPTOR_SECTION) {
      if (const auto descriptor = read_at<PluginDescriptor>(library, section.sh_offset)) {
        return mismatch(*descriptor);
      }
    }
  }
  return "it is not a gpclab plugin: none of its sources uses GPCLAB_PLUGIN";
}

}  // namespace gpclab
