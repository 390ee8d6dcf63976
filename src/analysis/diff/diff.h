// What changed between two profiles. docs/compare.md explains how change is told from noise.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/diff/change.h"
#include "model/profile.h"

namespace stint {

enum class Measure : std::uint8_t {
  time,  // With callees.
  self,
  calls,
  allocations,
  allocated_bytes,
  allocator_time,
  peak_bytes,
  unfreed_bytes,
};

// As options and JSON spell them, in the order of Measure.
inline constexpr std::array<std::string_view, 8> kMeasureNames = {
    "time",           "self",       "calls",        "allocations", "allocated_bytes",
    "allocator_time", "peak_bytes", "unfreed_bytes"};

// Those that are known for each allocating stack.
inline constexpr std::array kStackMeasures = {Measure::allocations, Measure::allocated_bytes,
                                              Measure::peak_bytes, Measure::unfreed_bytes};

inline std::string_view name_of(Measure measure) {
  return kMeasureNames.at(static_cast<std::size_t>(measure));
}

// A Change for each measure. Those that do not apply are not `known`.
class Changes {
 public:
  Change& operator[](Measure measure) { return each_.at(static_cast<std::size_t>(measure)); }
  const Change& operator[](Measure measure) const {
    return each_.at(static_cast<std::size_t>(measure));
  }
  bool any_significant() const;

 private:
  std::array<Change, kMeasureNames.size()> each_;
};

enum class Presence : std::uint8_t { both, appeared, went };

inline std::string_view name_of(Presence presence) {
  constexpr std::array<std::string_view, 3> kNames = {"both", "appeared", "went"};
  return kNames.at(static_cast<std::size_t>(presence));
}

struct FunctionChange {
  Function function;  // As the newer profile has it, if it does.
  Presence presence = Presence::both;
  Change total;
  Change self;
  Change calls;
  bool time_changed = false;  // Significantly, and by enough of the run to matter.

  bool changed() const { return time_changed || calls.significant(); }
};

// A call path of either profile, for a differential flame graph. Times are means, less what the
// machine's speed and load explain.
struct PathChange {
  NodeId parent = kNoParent;   // Always below the path's own index.
  std::uint32_t function = 0;  // An index into Diff::functions.
  double self_before = 0;
  double self_after = 0;
};

// The allocations of one stack, which is matched by its functions' names.
struct StackChange {
  std::vector<std::string_view> stack;  // Innermost first. Points into the profiles.
  Changes changes;
};

struct Diff {
  Unit unit = Unit::ns;
  std::uint32_t runs_before = 1;
  std::uint32_t runs_after = 1;
  // How much longer the same work took the machine in the newer runs; 1 if that was not seen.
  double drift = 1;
  bool time_is_elapsed = false;  // Otherwise the whole run's time is the sum over its threads.
  Changes whole;
  std::vector<FunctionChange> functions;  // All of them; those that changed most come first.
  std::vector<StackChange> stacks;        // Likewise.
  std::vector<PathChange> paths;
  std::vector<Warning> warnings;

  bool changed() const;
};

// Throws Error, naming no file, if the two cannot be compared.
Diff diff_profiles(const Profile& before, const Profile& after);

}  // namespace stint
