#include "cli/late_names.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/merge/thread_sum.h"
#include "symbols/symbolizer.h"

namespace stint {
namespace {

class LateSymbols {
 public:
  LateSymbols(const std::vector<ModuleFile>& modules, const std::vector<std::string>& places) {
    for (const ModuleFile& module : modules) {
      // If two builds ran under one path, nothing says whose an offset is.
      if (std::ranges::count(modules, module.path, &ModuleFile::path) == 1) {
        by_path_.try_emplace(module.path, module, places);
      }
    }
  }

  std::optional<Symbol> find(const std::string& module, std::string_view name) {
    const auto symbols = by_path_.find(module);
    const std::string prefix = std::string(file_name(module)) + "+0x";
    std::uint64_t address = 0;
    if (symbols == by_path_.end() || !name.starts_with(prefix) ||
        !absl::SimpleHexAtoi(std::string(name.substr(prefix.size())), &address)) {
      return std::nullopt;
    }
    Symbol symbol = symbols->second.function_at(address);
    if (!symbol.named) return std::nullopt;
    named_.insert(module);
    return symbol;
  }

  // Whether the warning is about missing names, of modules that have all gained them. Files
  // keep the paths only in the message.
  bool answers(const Warning& warning) const {
    if (warning.kind != "names_missing" && !warning.kind.starts_with("module_")) return false;
    const auto is_mentioned = [&](const std::string& path) {
      return absl::StrContains(warning.message, " " + path + ",") ||
             warning.message.starts_with(path + " ");
    };
    return std::cmp_greater_equal(std::ranges::count_if(named_, is_mentioned), warning.count);
  }

 private:
  std::map<std::string, Symbolizer> by_path_;
  std::set<std::string> named_;
};

// Where a function's figures go, now that clones are known to be one.
struct Renaming {
  FunctionId id = 0;
  bool is_part = false;
};

// A .part or .cold beneath its own function is no call, and becomes one node with it.
Thread with_clones_folded(Thread thread, const std::vector<Renaming>& renamings) {
  std::vector<bool> continues;
  for (Node& node : thread.nodes) {
    const Renaming& renaming = renamings[node.function];
    node.function = renaming.id;
    continues.push_back(renaming.is_part && node.parent != kNoParent &&
                        thread.nodes[node.parent].function == node.function);
  }
  for (FunctionCalls& calls : thread.functions) calls.function = renamings[calls.function].id;
  return fold_into_callers(std::move(thread), [&](NodeId id) { return continues[id]; });
}

}  // namespace

std::size_t add_late_names(Profile& profile, const std::vector<std::string>& places) {
  LateSymbols symbols(profile.modules, places);
  std::size_t named = 0;
  std::vector<Renaming> renamings;
  std::map<std::pair<std::string, std::string>, FunctionId> by_identity;
  for (Function& function : profile.functions) {
    Renaming& renaming =
        renamings.emplace_back(Renaming{static_cast<FunctionId>(renamings.size())});
    std::optional<Symbol> symbol = symbols.find(function.module, function.name);
    if (!symbol) continue;
    ++named;
    function.name = std::move(symbol->name);
    function.file = std::move(symbol->file);
    function.line = symbol->line;
    const auto first = by_identity.try_emplace({function.module, symbol->identity}, renaming.id);
    renaming = {first.first->second, symbol->part != Symbol::Part::whole};
    profile.functions[renaming.id].counted |= function.counted;
  }
  for (Thread& thread : profile.threads) thread = with_clones_folded(std::move(thread), renamings);
  if (profile.heap) {
    for (HeapFrame& frame : profile.heap->frames) {
      if (auto symbol = symbols.find(frame.module, frame.function)) {
        frame.function = std::move(symbol->name);
        ++named;
      }
    }
  }
  std::erase_if(profile.warnings, [&](const Warning& warning) { return symbols.answers(warning); });
  return named;
}

}  // namespace stint
