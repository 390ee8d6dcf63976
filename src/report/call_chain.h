#pragma once

#include <span>
#include <string>

#include "model/profile.h"

namespace stint {

// "main › load › parse". It starts with "…" if `cut`, or if it had too many frames to show.
std::string call_chain(const Profile& profile, std::span<const FunctionId> outermost_first,
                       bool cut = false);

inline constexpr std::size_t kFramesInChain = 8;

}  // namespace stint
