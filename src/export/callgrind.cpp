// Valgrind's Callgrind Format Specification, version 1.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <string>
#include <vector>

#include "analysis/paths.h"
#include "export/formats.h"
#include "support/text.h"

namespace stint {
namespace {

struct CallgrindCall {
  FunctionId callee = 0;
  std::uint64_t count = 0;
  std::int64_t inclusive = 0;
};

struct CallgrindFunction {
  bool used = false;
  std::int64_t self = 0;
  std::vector<CallgrindCall> calls;  // One for each path, until they are joined.
};

void join_by_callee(std::vector<CallgrindCall>& calls) {
  std::ranges::sort(calls, {}, &CallgrindCall::callee);
  std::size_t joined = 0;
  for (const CallgrindCall& call : calls) {
    if (joined == 0 || calls[joined - 1].callee != call.callee) {
      calls[joined++] = call;
    } else {
      calls[joined - 1].count += call.count;
      calls[joined - 1].inclusive += call.inclusive;
    }
  }
  calls.resize(joined);
}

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
        caller.calls.push_back(
            {node.function, node.calls, --activations[node.function] == 0 ? totals[id] : 0});
      });
  for (CallgrindFunction& function : functions) join_by_callee(function.calls);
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
  const auto naming = [&](const Function& callee) {
    return fmt::format("cob={}\ncfi={}\ncfn={}\n", modules(callee.module), files(callee.file),
                       names(callee.name));
  };
  std::vector<std::string> later_namings(stacks.functions.size());
  const Function all{"(all)", "", ""};
  for (std::size_t id = 0; id < functions.size(); ++id) {
    if (!functions[id].used) continue;
    const Function& caller = id < stacks.functions.size() ? stacks.functions[id] : all;
    out.print("\nob={}\nfl={}\nfn={}\n{} {}\n", modules(caller.module), files(caller.file),
              names(caller.name), caller.line, functions[id].self);
    for (const CallgrindCall& call : functions[id].calls) {
      const Function& callee = stacks.functions[call.callee];
      std::string& later_naming = later_namings[call.callee];
      if (later_naming.empty()) {
        out.write(naming(callee));
        later_naming = naming(callee);
      } else {
        out.write(later_naming);
      }
      // Readers take the cost after "calls=0" for the caller's own, so an unknown count is 1.
      out.print("calls={} {}\n{} {}\n", std::max<std::uint64_t>(call.count, 1), callee.line,
                caller.line, call.inclusive);
    }
  }
}

}  // namespace stint
