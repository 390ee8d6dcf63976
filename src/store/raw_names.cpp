#include "store/raw_names.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/libraries.h"

namespace stint {
namespace {

// Code that has no file to read: the vDSO, or a JIT's.
bool has_no_file(const CodeFile* file) {
  return file == nullptr || !file->file.path.starts_with('/');
}

// These lead to main or to a thread's routine. In a static program no library's name gives them
// away.
bool is_start_up_code(std::string_view name) {
  return name.starts_with("__libc_start_") || name == "start_thread" ||
         name == "execute_native_thread_routine";
}

// The library is usually stripped, so its wait loops are known by their `pause` instruction.
bool is_wait_loop(const Function& function, const CodeFile& file, std::uint64_t address) {
  return is_in_openmp_runtime(function) &&
         file.symbols.code_at(address).find("\xf3\x90") != std::string_view::npos;
}

}  // namespace

ModuleFile module_file_of(const RawImage& image, const raw::Module& record) {
  const std::size_t id_bytes = std::min<std::size_t>(record.build_id_bytes, record.build_id.size());
  return {.path = std::string(image.text(record.path)),
          .build_id = std::string(record.build_id.data(), id_bytes),
          .size = record.file_size,
          .modified_ns = record.modified_ns};
}

std::filesystem::path kept_file_link(const std::filesystem::path& folder,
                                     const ModuleFile& module) {
  return folder / fmt::format("kept-{}-{}-{}", absl::BytesToHexString(module.build_id), module.size,
                              module.modified_ns);
}

CodeFile& CodeFiles::of(const ModuleFile& module) {
  // The loader and the kernel may name one file by different links.
  const Identity identity{module.build_id.empty() ? module.path : "", module.build_id, module.size,
                          module.modified_ns};
  CodeFile& file =
      files_.try_emplace(identity, module, kept_file_link(folder_, module)).first->second;
  file.is_system = is_runtime_module(file.file.path);
  return file;
}

absl::flat_hash_map<raw::Ref, CodeFile*> CodeFiles::of(const RawImage& image) {
  absl::flat_hash_map<raw::Ref, CodeFile*> modules;
  image.for_each<raw::Module>(raw::BlockKind::modules, 0,
                              [&](raw::Ref ref, const raw::Module& record) {
                                CodeFile& file = of(module_file_of(image, record));
                                file.is_runtime = record.is_runtime != 0;
                                file.is_unpatched = file.is_unpatched || record.is_unpatched != 0;
                                modules[ref] = &file;
                              });
  return modules;
}

FunctionId FunctionNames::intern(CodeFile* file, const std::string& identity, Function function) {
  const auto [entry, is_new] = by_identity_.try_emplace(
      std::pair(file, identity), static_cast<FunctionId>(profile_.functions.size()));
  if (is_new) profile_.functions.push_back(std::move(function));
  return entry->second;
}

NamedFrame FunctionNames::function(CodeFile* file, std::uint64_t address) {
  const auto [entry, is_new] = by_address_.try_emplace(Address(file, address));
  if (!is_new) return entry->second;

  if (has_no_file(file))
    return entry->second = placeholder(file != nullptr ? file->file.path : "[unknown]");

  Function function;
  function.counted = false;
  if (std::ranges::find(used_files_, file) == used_files_.end()) used_files_.push_back(file);
  Symbol symbol = file->symbols.lines_are_costly() ? file->symbols.name_at(address)
                                                   : file->symbols.function_at(address);
  if (!symbol.named && std::ranges::count(profile_.modules, file->file) == 0) {
    profile_.modules.push_back(file->file);
  }
  function.name = std::move(symbol.name);
  function.module = file->file.path;
  function.file = std::move(symbol.file);
  function.line = symbol.line;
  const bool spins = is_wait_loop(function, *file, address);
  const bool is_system = file->is_system || is_start_up_code(function.name);
  const FunctionId id = intern(file, symbol.identity, std::move(function));
  if (!symbol.named) unnamed_.try_emplace(id, file);
  if (spins) wait_loops_.insert(id);
  return entry->second = {id, symbol.part != Symbol::Part::whole, is_system,
                          symbol.part == Symbol::Part::cold};
}

NamedFrame FunctionNames::placeholder(const std::string& name) {
  Function function;
  function.name = name;
  function.counted = false;
  return {intern(nullptr, name, std::move(function))};
}

FunctionId FunctionNames::scope(std::string_view name) {
  Function scope;
  scope.name = name;
  scope.kind = FunctionKind::scope;
  return intern(nullptr, "scope " + std::string(name), std::move(scope));
}

void FunctionNames::add_line_samples(CodeFile* file, std::uint64_t address, std::uint64_t samples) {
  if (has_no_file(file) || file->symbols.lines_are_costly()) return;
  const auto [entry, is_new] = samples_.try_emplace(Address(file, address));
  if (is_new) sampled_addresses_.push_back(entry->first);
  entry->second += samples;
}

void FunctionNames::add_lines() {
  absl::flat_hash_map<std::pair<FunctionId, std::string>, std::size_t> rows;
  for (const Address& sampled : sampled_addresses_) {
    const auto [file, address] = sampled;
    LineSamples line{function(file, address).function, file->symbols.lines_at(address), 0};
    if (line.inlined.size() == 1 && line.inlined.front().file.empty()) continue;
    std::string place;
    for (const SourceLine& frame : line.inlined) {
      place += frame.function + '\0' + frame.file + '\0' + std::to_string(frame.line) + '\0';
    }
    const auto [row, is_new] =
        rows.try_emplace(std::pair(line.function, place), profile_.lines.size());
    if (is_new) profile_.lines.push_back(std::move(line));
    profile_.lines[row->second].samples += samples_[sampled];
  }
}

// The system's own files are nearly all stripped, so they count only where they take much time.
void FunctionNames::warn_of_stripped_files() {
  constexpr Cost kFewSamplesNs = 40'000'000;
  absl::flat_hash_map<const CodeFile*, Cost> unnamed_time;
  for (const auto& [id, file] : unnamed_) unnamed_time.try_emplace(file);
  Cost all_time = 0;
  for (const Thread& thread : profile_.threads) {
    for (const Node& node : thread.nodes) {
      const Cost running = running_of(node);
      all_time += running;
      const auto unnamed = unnamed_.find(node.function);
      if (unnamed != unnamed_.end()) unnamed_time[unnamed->second] += running;
    }
  }
  std::vector<std::string_view> paths;
  for (const CodeFile* file : used_files_) {
    const auto time = unnamed_time.find(file);
    if (time == unnamed_time.end() || !file->symbols.is_stripped()) continue;
    const bool takes_much_time = time->second > std::max(kFewSamplesNs, all_time / 4);
    if (file->has_hooks || !is_installed(file->file.path) || takes_much_time) {
      paths.push_back(file->file.path);
    }
  }
  add_warning(profile_.warnings, "names_missing", paths.size(),
              fmt::format("Names are missing for {}, stripped of symbols; add them with: stint "
                          "resolve RECORDING --symbols UNSTRIPPED_OR_DEBUG_FILE -o OUT",
                          fmt::join(paths, ", ")));
}

void FunctionNames::finish() {
  add_lines();
  warn_of_stripped_files();
  for (const auto& [key, function] : by_identity_) {
    if (key.first != nullptr && key.first->is_unpatched)
      profile_.functions[function].counted = false;
  }
  for (const CodeFile* file : used_files_) {
    if (const std::optional<Warning> problem = file->symbols.problem()) {
      add_warning(profile_.warnings, problem->kind, problem->count, problem->message);
    }
  }
}

}  // namespace stint
