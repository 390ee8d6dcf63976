// Valgrind's Callgrind Format Specification, version 1.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "analysis/paths.h"
#include "export/formats.h"
#include "support/text.h"

namespace stint {
namespace {

struct CallgrindCall {
  std::uint64_t count = 0;
  std::int64_t inclusive = 0;
};

struct CallgrindFunction {
  bool used = false;
  std::int64_t self = 0;
  std::map<FunctionId, CallgrindCall> callees;
};

// Readers take a function's total to be the sum of the calls to it. So only its outermost
// activations carry a cost, and roots are called by one more function, which comes last.
std::vector<CallgrindFunction> callgrind_functions(const Stacks& stacks) {
  std::vector<CallgrindFunction> functions(stacks.functions.size() + 1);
  functions.back().used = true;
  std::vector<std::uint32_t> activations(stacks.functions.size());
  std::vector<std::int64_t> totals(stacks.nodes.size());
  walk_depth_first(
      stacks.nodes, [&](NodeId id) { ++activations[stacks.nodes[id].function]; },
      [&](NodeId id) {
        const StackNode& node = stacks.nodes[id];
        const std::int64_t self = node.amounts.at(stacks.chosen);
        functions[node.function].used = true;
        functions[node.function].self += self;
        totals[id] += self;
        const bool is_root = node.parent == kNoParent;
        if (!is_root) totals[node.parent] += totals[id];
        auto& caller = is_root ? functions.back() : functions[stacks.nodes[node.parent].function];
        CallgrindCall& call = caller.callees[node.function];
        call.count += node.calls;
        if (--activations[node.function] == 0) call.inclusive += totals[id];
      });
  return functions;
}

// Spells a name once, and gives only its number afterwards.
class CompressedNames {
 public:
  std::string operator()(const std::string& name) {
    const auto [entry, added] = numbers_.try_emplace(name, numbers_.size() + 1);
    if (!added) return fmt::format("({})", entry->second);
    const bool blank = name.find_first_not_of(' ') == std::string::npos;
    return fmt::format("({}) {}", entry->second, blank ? "???" : printable(name));
  }

 private:
  absl::flat_hash_map<std::string, std::size_t> numbers_;
};

}  // namespace

void write_callgrind(const Profile& profile, const Stacks& stacks, OutputFile& out) {
  const std::vector<CallgrindFunction> functions = callgrind_functions(stacks);
  std::int64_t total = 0;
  for (const CallgrindFunction& function : functions) total += function.self;

  out.write("# callgrind format\nversion: 1\ncreator: stint\n");
  if (!profile.command.empty()) out.print("cmd: {}\n", printable(profile.command));
  const StackMeasure& measure = stacks.measure();
  out.print("positions: line\nevents: {}{}\nsummary: {}\n", measure.whole_name(),
            measure.unit == "nanoseconds" ? "_ns" : "", total);

  CompressedNames modules;
  CompressedNames files;
  CompressedNames names;
  const Function all{"(all)", "", ""};
  for (std::size_t id = 0; id < functions.size(); ++id) {
    if (!functions[id].used) continue;
    const Function& caller = id < stacks.functions.size() ? stacks.functions[id] : all;
    out.print("\nob={}\nfl={}\nfn={}\n{} {}\n", modules(caller.module), files(caller.file),
              names(caller.name), caller.line, functions[id].self);
    for (const auto& [callee_id, call] : functions[id].callees) {
      const Function& callee = stacks.functions[callee_id];
      // Readers take the cost after "calls=0" for the caller's own, so an unknown count is 1.
      out.print("cob={}\ncfi={}\ncfn={}\ncalls={} {}\n{} {}\n", modules(callee.module),
                files(callee.file), names(callee.name), std::max<std::uint64_t>(call.count, 1),
                callee.line, caller.line, call.inclusive);
    }
  }
}

}  // namespace stint
