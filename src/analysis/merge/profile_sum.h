#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/heap_merger.h"
#include "model/profile.h"

namespace stint {

// Throws Error, naming no file, unless the two measure the same thing in the same unit.
void require_same_unit(const Profile& profile, const Profile& other, std::string_view other_name);

// What repeats and merges have in common: one table of functions, and the sums that do not depend
// on threads.
class ProfileSum {
 public:
  // Takes all but the profile's runs, elapsed time, processes, threads and spread, and renumbers
  // the functions in its threads. Returns the new id for each old one.
  std::vector<FunctionId> add(Profile& profile);
  bool empty() const { return empty_; }
  Profile& profile() { return sum_; }
  Profile finish() &&;

 private:
  void add_facts(const Profile& profile);
  std::vector<FunctionId> add_functions(std::vector<Function>& functions);
  void add_line(LineSamples&& line);

  Profile sum_;
  bool empty_ = true;
  absl::flat_hash_map<std::string, FunctionId> functions_;
  std::vector<std::uint32_t> last_input_;  // By function: the last profile that had it.
  std::uint32_t inputs_ = 0;
  absl::flat_hash_map<std::string, std::size_t> lines_;
  std::optional<HeapMerger> heap_;
};

// Gathers the runs of one command into a profile that keeps each apart.
class Repeats {
 public:
  void add(Profile run);
  Profile finish() && { return std::move(sum_).finish(); }

 private:
  ProfileSum sum_;
};

// Moves the processes and threads of `from`, whose functions have been renumbered, into `to`.
void move_threads(Profile& from, Profile& to);

}  // namespace stint
