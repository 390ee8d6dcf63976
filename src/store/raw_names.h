// Turns a raw recording's addresses into the profile's functions.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "model/profile.h"
#include "store/raw_image.h"
#include "symbols/symbolizer.h"

namespace stint {

// Holds the runtime's code in a static program; see runtime/linking/static.ld.
inline constexpr std::string_view kLinkedRuntimeSection = ".stint_runtime";

ModuleFile module_file_of(const RawImage& image, const raw::Module& record);
// Where in a session folder the collector leaves a way to a file that it holds open.
std::filesystem::path kept_file_link(const std::filesystem::path& folder, const ModuleFile& module);

// One executable or library, shared by all the processes that loaded it.
struct CodeFile {
  CodeFile(const ModuleFile& module, const std::string& kept_copy)
      : file(module), symbols(module, {kept_copy}) {}

  bool is_runtime_at(std::uint64_t address) const {
    return is_runtime || symbols.is_in_section(address, kLinkedRuntimeSection);
  }

  ModuleFile file;
  Symbolizer symbols;
  bool is_runtime = false;
  bool is_unpatched = false;  // In some process, so that its counts would be too low.
  bool has_hooks = false;     // Known once a thread that called into it has been read.
  bool is_system = false;     // The C or C++ library, or the loader.
};

// Outlives the profiles that are made with it, since reading symbols is the dear part.
class CodeFiles {
 public:
  explicit CodeFiles(std::filesystem::path session_folder) : folder_(std::move(session_folder)) {}

  // The file behind each Module record of the image.
  absl::flat_hash_map<raw::Ref, CodeFile*> of(const RawImage& image);
  CodeFile& of(const ModuleFile& module);

 private:
  using Identity = std::tuple<std::string, std::string, std::uint64_t, std::int64_t>;
  std::filesystem::path folder_;
  std::map<Identity, CodeFile> files_;
};

// A function as a stack frame shows it.
struct NamedFrame {
  FunctionId function = 0;
  bool is_part = false;    // A .part or .cold, which may just continue its caller.
  bool is_system = false;  // See CodeFile.
  bool is_cold = false;    // clang gives a .cold hooks, though entering it is no call.
};

// Fills Profile::functions and Profile::lines.
class FunctionNames {
 public:
  explicit FunctionNames(Profile& profile) : profile_(profile) {}

  // `file` is null for code outside any module. The function starts out as not counted.
  NamedFrame function(CodeFile* file, std::uint64_t address);
  // A row for time that belongs to no known function.
  NamedFrame placeholder(const std::string& name);
  FunctionId scope(std::string_view name);
  void add_line_samples(CodeFile* file, std::uint64_t address, std::uint64_t samples);

  // The OpenMP library's functions that spin.
  const std::set<FunctionId>& wait_loops() const { return wait_loops_; }

  // Adds the lines, and a warning for each file that could not lend its names.
  void finish();

 private:
  using Address = std::pair<CodeFile*, std::uint64_t>;

  FunctionId intern(CodeFile* file, const std::string& identity, Function function);
  void add_lines();
  void warn_of_stripped_files();

  Profile& profile_;
  absl::flat_hash_map<Address, NamedFrame> by_address_;
  absl::flat_hash_map<std::pair<CodeFile*, std::string>, FunctionId> by_identity_;
  std::vector<CodeFile*> used_files_;
  absl::flat_hash_map<FunctionId, const CodeFile*> unnamed_;
  std::set<FunctionId> wait_loops_;
  std::vector<Address> sampled_addresses_;
  absl::flat_hash_map<Address, std::uint64_t> samples_;
};

}  // namespace stint
