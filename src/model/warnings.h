#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stint {

// Something that was lost, repaired or guessed, and how often.
struct Warning {
  std::string kind;  // A stable name in snake_case, for scripts.
  std::uint64_t count = 0;
  std::string message;  // One sentence about the first occurrence, with its place if it has one.
  bool operator==(const Warning&) const = default;
};

// Counts under `kind`, which keeps its first message. A count of zero adds nothing.
void add_warning(std::vector<Warning>& warnings, std::string_view kind, std::uint64_t count,
                 std::string_view message);

// Adds those of a kind that is not there yet, after a second reading of the same input.
void add_unseen_warnings(std::vector<Warning>& warnings, const std::vector<Warning>& more);

}  // namespace stint
