// What the formats without time need of a profile or a heap: one tree, with amounts on its nodes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace stint {

struct StackMeasure {
  std::string_view option;  // What --measure calls it.
  std::string_view name;    // These two follow pprof's conventions.
  std::string_view unit;
  std::uint32_t decimals = 0;  // Amounts count in 10^-decimals units.

  // The name for formats that hold whole numbers alone: "samples_x1000" with three decimals.
  std::string whole_name() const;
  // An amount with its decimal point.
  std::string spell(std::int64_t amount) const;
};

struct StackNode {
  static constexpr std::size_t kMostMeasures = 5;

  NodeId parent = kNoParent;
  FunctionId function = 0;
  std::uint64_t calls = 0;                            // 0 if unknown.
  std::array<std::int64_t, kMostMeasures> amounts{};  // Without callees; one for each StackMeasure.
};

struct Stacks {
  std::vector<Function> functions;
  std::vector<StackNode> nodes;
  std::vector<StackMeasure> measures;
  std::size_t chosen = 0;  // The measure for formats that hold one, and the default in others.

  const StackMeasure& measure() const { return measures[chosen]; }
};

// Threads are summed, and repeated runs averaged.
Stacks time_stacks(const Profile& profile);
Stacks heap_stacks(const Heap& heap, std::uint32_t runs);

// Visits each stack that has an amount, outermost frame first. Spelling every stack out takes the
// square of the depth, so beyond 2,048 frames a function that is on the stack already is left out
// unless it is the innermost. No function's self or total changes by that.
void for_each_stack(
    const Stacks& stacks,
    const std::function<void(std::span<const FunctionId>, const StackNode&)>& visit);

}  // namespace stint
