#include "export/stacks.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>

#include "analysis/paths.h"
#include "model/path_index.h"

namespace stint {
namespace {

constexpr std::size_t kDeepestRecursion = 2048;

void add_amounts(StackNode& node, std::span<const std::int64_t> amounts) {
  std::ranges::transform(amounts, node.amounts, node.amounts.begin(), std::plus<>());
}

// Carries each remainder on to the next node, so that the sum over all nodes stays right.
void average(Stacks& stacks, std::size_t measure, std::uint32_t runs) {
  std::int64_t carried = runs / 2;
  for (StackNode& node : stacks.nodes) {
    std::int64_t& amount = node.amounts.at(measure);
    if (amount == 0) continue;
    carried += amount;
    amount = carried / runs;
    carried %= runs;
  }
}

std::vector<StackNode> without_deep_recursion(const Stacks& stacks) {
  std::vector<StackNode> nodes;
  PathIndex index;
  std::vector<std::uint32_t> activations(stacks.functions.size());
  std::vector<NodeId> anchors = {kNoParent};  // For each open frame, where its callees go.
  walk_depth_first(
      stacks.nodes,
      [&](NodeId id) {
        const StackNode& node = stacks.nodes[id];
        const NodeId placed = index.child(nodes, anchors.back(), node.function);
        add_amounts(nodes[placed], node.amounts);
        const bool left_out =
            activations[node.function]++ > 0 && anchors.size() > kDeepestRecursion;
        anchors.push_back(left_out ? anchors.back() : placed);
      },
      [&](NodeId id) {
        --activations[stacks.nodes[id].function];
        anchors.pop_back();
      });
  return nodes;
}

}  // namespace

std::string StackMeasure::whole_name() const {
  return decimals == 0 ? std::string(name) : fmt::format("{}_x1{:0{}}", name, 0, decimals);
}

std::string StackMeasure::spell(std::int64_t amount) const {
  std::string digits = fmt::format("{:0{}}", amount, decimals + 1);
  if (decimals > 0) digits.insert(digits.size() - decimals, 1, '.');
  return digits;
}

Stacks time_stacks(const Profile& profile) {
  Stacks stacks;
  stacks.functions = profile.functions;
  const bool counted = std::ranges::any_of(profile.functions, &Function::counted);
  if (counted) stacks.measures.push_back({"calls", "calls", "count"});
  stacks.chosen = stacks.measures.size();
  if (profile.unit == Unit::ns) {
    stacks.measures.push_back(
        {"time", profile.clock == Clock::cpu ? "cpu" : "wall", "nanoseconds"});
  } else {
    stacks.measures.push_back(
        {"time", profile.unit == Unit::ticks ? "ticks" : "samples", "count", profile.decimals});
  }
  if (profile.has_waiting) stacks.measures.push_back({"waiting", "waiting", "nanoseconds"});

  PathIndex index;
  stacks.nodes.reserve(node_count(all_threads(profile)));
  const auto add = [&](NodeId parent, FunctionId function, std::uint64_t calls, Cost self,
                       Cost waiting) {
    const NodeId id = index.child(stacks.nodes, parent, function);
    const std::array amounts = {static_cast<std::int64_t>(calls), self, waiting};
    add_amounts(stacks.nodes[id], std::span(amounts).subspan(counted ? 0 : 1));
    return id;
  };
  for (const Thread& thread : profile.threads) {
    index.reserve(thread.nodes.size());
    std::vector<NodeId> placed;
    placed.reserve(thread.nodes.size());
    for (const Node& node : thread.nodes) {
      placed.push_back(add(node.parent == kNoParent ? kNoParent : placed[node.parent],
                           node.function, node.calls, node.self, waiting_of(node)));
    }
    // These calls have no known path. As roots, they keep each function's count exact.
    for (const FunctionCalls& calls : thread.functions) {
      if (calls.untimed == 0 || !profile.functions[calls.function].counted) continue;
      add(kNoParent, calls.function, calls.untimed, 0, 0);
    }
  }
  for (std::size_t measure = 0; measure < stacks.measures.size(); ++measure) {
    average(stacks, measure, profile.runs);
  }
  if (counted) {
    for (StackNode& node : stacks.nodes) node.calls = static_cast<std::uint64_t>(node.amounts[0]);
  }
  return stacks;
}

Stacks heap_stacks(const Heap& heap, std::uint32_t runs) {
  Stacks stacks;
  stacks.measures = {{"allocations", "alloc_objects", "count"},
                     {"allocated", "alloc_space", "bytes"},
                     {"unfreed-blocks", "inuse_objects", "count"},
                     {"unfreed", "inuse_space", "bytes"},
                     {"peak", "peak_space", "bytes"}};
  stacks.chosen = 1;

  // A heap has a frame for each line; these formats have one for each function.
  absl::flat_hash_map<std::pair<std::string, std::string>, FunctionId> functions;
  const auto function_of = [&](const HeapFrame& frame) {
    const auto [entry, added] =
        functions.try_emplace({frame.function, frame.module}, stacks.functions.size());
    if (added) stacks.functions.push_back({frame.function, frame.module, frame.file});
    return entry->second;
  };
  std::vector<FunctionId> frames(heap.frames.size());
  std::ranges::transform(heap.frames, frames.begin(), function_of);

  PathIndex index;
  std::vector<NodeId> placed;
  placed.reserve(heap.stacks.size());
  for (const HeapStack& stack : heap.stacks) {
    const NodeId parent = stack.parent == kNoStack ? kNoParent : placed[stack.parent];
    placed.push_back(index.child(stacks.nodes, parent, frames[stack.frame]));
  }
  for (const HeapSite& site : heap.sites) {
    const NodeId id = site.stack != kNoStack ? placed[site.stack]
                                             : index.child(stacks.nodes, kNoParent,
                                                           function_of({"[no stack]", "", ""}));
    const HeapAmounts& amounts = site.amounts;
    const auto signed_amounts = [](auto... values) {
      return std::array{static_cast<std::int64_t>(values)...};
    };
    add_amounts(stacks.nodes[id],
                signed_amounts(amounts.allocations, amounts.allocated_bytes, amounts.unfreed_blocks,
                               amounts.unfreed_bytes, amounts.peak_bytes));
  }
  // The peak, which comes last, is that of one run already.
  for (std::size_t measure = 0; measure + 1 < stacks.measures.size(); ++measure) {
    average(stacks, measure, runs);
  }
  return stacks;
}

void for_each_stack(
    const Stacks& stacks,
    const std::function<void(std::span<const FunctionId>, const StackNode&)>& visit) {
  const std::vector<StackNode> nodes = without_deep_recursion(stacks);
  std::vector<FunctionId> stack;
  walk_depth_first(
      nodes,
      [&](NodeId id) {
        stack.push_back(nodes[id].function);
        if (nodes[id].amounts != StackNode{}.amounts) visit(stack, nodes[id]);
      },
      [&](NodeId) { stack.pop_back(); });
}

}  // namespace stint
