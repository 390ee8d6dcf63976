// Valgrind's Callgrind Format Specification, version 1.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <string>
#include <vector>

#include "analysis/depth_first.h"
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
  const std::vector<std::uint32_t> levels = recursion_levels(stacks.nodes);
  std::vector<std::int64_t> totals(stacks.nodes.size());
  std::vector<CallgrindFunction> functions(stacks.functions.size() + 1);
  functions.back().used = true;
  for (std::size_t id = stacks.nodes.size(); id-- > 0;) {
    const StackNode& node = stacks.nodes[id];
    const std::int64_t self = node.amounts.at(stacks.chosen);
    functions[node.function].used = true;
    functions[node.function].self += self;
    totals[id] += self;
    const bool is_root = node.parent == kNoParent;
    if (!is_root) totals[node.parent] += totals[id];
    auto& caller = is_root ? functions.back() : functions[stacks.nodes[node.parent].function];
    caller.calls.push_back({node.function, node.calls, levels[id] == 1 ? totals[id] : 0});
  }
  for (CallgrindFunction& function : functions) join_by_callee(function.calls);
  return functions;
}

// Readers take functions of one file and name for one, so namesakes are numbered as in reports.
std::vector<std::string> distinct_names(const Stacks& stacks,
                                        const std::vector<CallgrindFunction>& functions) {
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, int> counts;
  std::vector<std::string> names(stacks.functions.size());
  for (std::size_t id = 0; id < names.size(); ++id) {
    if (!functions[id].used) continue;
    const Function& function = stacks.functions[id];
    const int count = ++counts[{function.file, function.name}];
    names[id] = count == 1 ? function.name : fmt::format("{} #{}", function.name, count);
  }
  names.emplace_back("(all)");
  return names;
}

// Spells a name once, and gives only its number afterwards.
class CompressedNames {
 public:
  // Writes "key=(number) name", and returns the number.
  std::uint32_t write(std::string_view key, const std::string& name, OutputFile& out) {
    const auto [entry, added] = numbers_.try_emplace(name, numbers_.size() + 1);
    out.print("{}=({})", key, entry->second);
    const bool blank = name.find_first_not_of(' ') == std::string::npos;
    if (added) out.print(" {}", blank ? "???" : printable(name));
    out.write("\n");
    return entry->second;
  }

 private:
  absl::flat_hash_map<std::string, std::uint32_t> numbers_;
};

// All that a call needs of its callee, small enough to stay in the cache.
struct CalleeNumbers {
  std::uint32_t module = 0;  // 0 until it has been called.
  std::uint32_t file = 0;
  std::uint32_t name = 0;
  std::uint32_t line = 0;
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
  std::vector<CalleeNumbers> callees(stacks.functions.size());
  const std::vector<std::string> spelt = distinct_names(stacks, functions);
  const Function all;
  for (std::size_t id = 0; id < functions.size(); ++id) {
    if (!functions[id].used) continue;
    const Function& caller = id < stacks.functions.size() ? stacks.functions[id] : all;
    modules.write("\nob", caller.module, out);
    files.write("fl", caller.file, out);
    names.write("fn", spelt[id], out);
    out.print("{} {}\n", caller.line, functions[id].self);
    for (const CallgrindCall& call : functions[id].calls) {
      CalleeNumbers& callee = callees[call.callee];
      if (callee.module == 0) {
        const Function& named = stacks.functions[call.callee];
        callee = {modules.write("cob", named.module, out), files.write("cfi", named.file, out),
                  names.write("cfn", spelt[call.callee], out), named.line};
      } else {
        out.print("cob=({})\ncfi=({})\ncfn=({})\n", callee.module, callee.file, callee.name);
      }
      // Readers take the cost after "calls=0" for the caller's own, so an unknown count is 1.
      out.print("calls={} {}\n{} {}\n", std::max<std::uint64_t>(call.count, 1), callee.line,
                caller.line, call.inclusive);
    }
  }
}

}  // namespace stint
