#include "record/waiting/remote_modules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <tuple>

namespace stint {

std::vector<RemoteModules::Module> RemoteModules::read_maps() const {
  std::vector<Module> modules;
  Module candidate;
  std::ifstream maps(fmt::format("/proc/{}/maps", memory_.thread()));
  for (std::string line; std::getline(maps, line);) {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    std::uintptr_t offset = 0;
    char executable = 0;
    int file_column = 0;
    if (std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %*2c%c%*c %" SCNxPTR " %n", &begin,
                    &end, &executable, &offset, &file_column) != 4) {
      continue;
    }
    // In a small module, lld starts several segments in the file's first page.
    const std::string_view file = std::string_view(line).substr(file_column);
    if (offset == 0 && (file != candidate.file || begin != candidate.end)) {
      candidate.file = file;
      candidate.header = begin;
    }
    if (file != candidate.file) continue;
    candidate.end = end;
    if (executable != 'x') continue;
    if (!modules.empty() && modules.back().header == candidate.header) {
      modules.back().end = end;
    } else {
      modules.push_back({candidate.file, candidate.header, begin, end, nullptr});
    }
  }
  return modules;
}

bool RemoteModules::refresh() {
  std::vector<Module> current = read_maps();
  const auto identity = [](const Module& it) { return std::tie(it.begin, it.end, it.file); };
  if (std::ranges::equal(current, modules_, {}, identity, identity)) return false;
  for (Module& module : current) {
    const auto known = std::ranges::lower_bound(modules_, module.begin, {}, &Module::begin);
    if (known != modules_.end() && identity(*known) == identity(module)) module = std::move(*known);
  }
  modules_ = std::move(current);
  frames_.clear();
  return true;
}

RemoteModules::Module* RemoteModules::module_at(std::uintptr_t pc) {
  const auto module = std::ranges::upper_bound(modules_, pc, {}, &Module::end);
  if (module == modules_.end() || pc < module->begin) return nullptr;
  if (!module->elf) {
    const std::size_t path = std::min(module->file.find_first_of("/["), module->file.size());
    module->elf = std::make_unique<RemoteElf>(memory_, module->header, module->file.substr(path));
  }
  return &*module;
}

unwind::Frame RemoteModules::frame_at(std::uintptr_t pc) {
  if (const auto known = frames_.find(pc); known != frames_.end()) return known->second;
  const Module* module = module_at(pc);
  if (module == nullptr) return {};
  return frames_[pc] = unwind::find_frame(module->elf->tables(), pc);
}

RemoteModules::Place RemoteModules::place_of(std::uintptr_t pc) {
  static const ModuleFile no_file;
  const Module* module = module_at(pc);
  if (module == nullptr || module->elf->file().path.empty()) return {no_file, 0};
  return {module->elf->file(), pc - module->elf->bias()};
}

}  // namespace stint
