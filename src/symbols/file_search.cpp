#include "symbols/file_search.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <elfutils/libdwelf.h>
#include <zlib.h>

#include <cstdlib>
#include <filesystem>

namespace stint {
namespace {

namespace fs = std::filesystem;

bool is_same_build(const ModuleFile& wanted, const ModuleFile& found) {
  if (!wanted.build_id.empty()) return wanted.build_id == found.build_id;
  if (wanted.size == 0 && wanted.modified_ns == 0) return wanted.path == found.path;
  return wanted.size == found.size && wanted.modified_ns == found.modified_ns;
}

std::uint32_t debug_link_checksum(const ElfFile& file) {
  std::size_t size = 0;
  const char* bytes = elf_rawfile(file.handle(), &size);
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size));
}

std::vector<std::string> with_standard_places(std::vector<std::string> places) {
  if (const char* list = std::getenv("STINT_DEBUG_PATH")) {
    for (const auto place : absl::StrSplit(list, ':', absl::SkipEmpty()))
      places.emplace_back(place);
  }
  places.emplace_back("/usr/lib/debug");
  return places;
}

// The library is loaded only when it is wanted: it brings in curl and TLS, which would add tens of
// milliseconds to every command.
std::unique_ptr<ElfFile> download_debug_file(const std::string& build_id) {
  const char* servers = std::getenv(DEBUGINFOD_URLS_ENV_VAR);
  if (servers == nullptr || *servers == '\0' || build_id.empty()) return nullptr;
  static void* const library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
  if (library == nullptr) return nullptr;
  const auto begin = reinterpret_cast<decltype(&debuginfod_begin)>(  //
      dlsym(library, "debuginfod_begin"));
  const auto find = reinterpret_cast<decltype(&debuginfod_find_debuginfo)>(
      dlsym(library, "debuginfod_find_debuginfo"));
  const auto end = reinterpret_cast<decltype(&debuginfod_end)>(dlsym(library, "debuginfod_end"));

  const std::unique_ptr<debuginfod_client, decltype(end)> client(begin(), end);
  if (!client) return nullptr;
  char* path = nullptr;
  const Descriptor cached(find(client.get(),
                               reinterpret_cast<const unsigned char*>(build_id.data()),
                               static_cast<int>(build_id.size()), &path));
  const std::unique_ptr<char, decltype(&std::free)> owned_path(path, std::free);
  return cached ? ElfFile::open(path) : nullptr;
}

}  // namespace

bool has_debug_info(const ElfFile& file) {
  return file.section(".debug_info") != nullptr || file.section(".zdebug_info") != nullptr;
}

std::unique_ptr<ElfFile> find_module(const ModuleFile& module,
                                     const std::vector<std::string>& places) {
  std::vector<fs::path> candidates = {module.path};
  for (const fs::path place : with_standard_places(places)) {
    candidates.insert(candidates.end(), {place, place / fs::path(module.path).filename()});
  }
  for (const fs::path& path : candidates) {
    auto file = ElfFile::open(path);
    if (file && is_same_build(module, file->identity())) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> find_debug_file(const ModuleFile& module, const ElfFile* binary,
                                         const std::vector<std::string>& places) {
  const ModuleFile& known = binary != nullptr ? binary->identity() : module;
  std::error_code ignored;
  const fs::path path = fs::weakly_canonical(known.path, ignored);
  const fs::path folder = path.parent_path();
  GElf_Word checksum = 0;
  const char* link =
      binary != nullptr ? dwelf_elf_gnu_debuglink(binary->handle(), &checksum) : nullptr;
  const std::string name = link != nullptr ? link : path.filename().string() + ".debug";
  const std::string id = absl::BytesToHexString(known.build_id);

  std::vector<fs::path> candidates = {folder / name, folder / ".debug" / name};
  for (const fs::path place : with_standard_places(places)) {
    if (!id.empty()) {
      candidates.push_back(place / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
    }
    candidates.insert(candidates.end(), {place, place / name, place / path.filename(),
                                         place / folder.relative_path() / name});
  }

  const auto belongs = [&](const std::unique_ptr<ElfFile>& file) {
    if (!file || (!has_debug_info(*file) && file->section(".symtab") == nullptr)) return false;
    if (!id.empty()) return file->identity().build_id == known.build_id;
    return link != nullptr && debug_link_checksum(*file) == checksum;
  };
  for (const fs::path& candidate : candidates) {
    if (auto file = ElfFile::open(candidate); belongs(file)) return file;
  }
  auto file = download_debug_file(known.build_id);
  return belongs(file) ? std::move(file) : nullptr;
}

}  // namespace stint
