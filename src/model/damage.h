// The one definition of a damaged input: part of the file could not be read.
#pragma once

#include <cstdint>
#include <span>

#include "model/warnings.h"

namespace stint {

enum class Provenance : std::uint8_t { recorded, imported };

// The first warning that tells of damage, or null. From an importer every kind does, unless it is
// listed as harmless. A recording's other warnings are about the run, and may be a later version's.
const Warning* first_damage(std::span<const Warning> warnings, Provenance provenance);

}  // namespace stint
