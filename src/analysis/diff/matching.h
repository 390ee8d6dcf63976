#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/function.h"

namespace stint {

// Pairs the functions of two builds: by name, and namesakes by as much of their source path as the
// builds share. Returns an id for each of `after`: its partner's index in `before`, or else a fresh
// one counting on from before.size().
std::vector<FunctionId> match_functions(std::span<const Function> before,
                                        std::span<const Function> after);

}  // namespace stint
