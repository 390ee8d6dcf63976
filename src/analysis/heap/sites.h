// Who allocated: leaks, growth, and each function's share.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace stint {

// The C or C++ library, or the loader.
bool is_runtime_module(std::string_view path);

// A frame in those, or in a system header.
bool is_library_frame(const HeapFrame& frame);

// What to make of a site's unfreed blocks.
enum class Leftover : std::uint8_t {
  leak,
  runtime,  // The C or C++ runtime keeps it for itself, as it does the buffer of stdout.
  suppressed,
};

// The patterns of a suppression file in LeakSanitizer's format. Throws for a line of another kind.
std::vector<std::string> parse_suppressions(std::string_view text, std::string_view path);

// For each of Heap::sites.
std::vector<Leftover> classify_leftovers(const Heap& heap,
                                         std::span<const std::string> suppressions);

// Higher for a site that grew more steadily, and 0 for one that did not grow.
unsigned steadiness(const HeapSite& site);

struct FunctionAllocations {
  HeapAmounts total;  // With its callees. Recursion counts once.
  HeapAmounts self;   // Where no function of the profile lies further in.
};

// For each of Profile::functions. Empty without a heap.
std::vector<FunctionAllocations> allocations_by_function(const Profile& profile);

}  // namespace stint
