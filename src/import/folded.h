// Folded stacks: a line "outer;inner WEIGHT" for each stack.
#pragma once

#include <cstdint>

#include "import/byte_stream.h"
#include "model/profile.h"

namespace stint {

// Which number on a line is its weight. Differential files have two: before and after.
enum class FoldedWeight : std::uint8_t { detect, only, before, after };

bool is_folded(ByteStream& bytes);
Profile read_folded(ByteStream& bytes, FoldedWeight weight);

}  // namespace stint
