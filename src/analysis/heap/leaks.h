// Which unfreed blocks are leaks, and which sites kept growing.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/heap.h"

namespace stint {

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

}  // namespace stint
