#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "model/profile.h"

namespace stint {

struct WaitName {
  std::string_view key;    // For programs.
  std::string_view label;  // Inside a sentence.
  std::string_view heading;
};

// Indexed by WaitKind.
inline constexpr std::array<WaitName, kWaitKinds> kWaitNames = {{
    {"other", "other", "Other"},
    {"lock", "lock", "Lock"},
    {"io", "I/O", "I/O"},
    {"sleep", "sleep", "Sleep"},
    {"preempted", "preempted", "Preempted"},
}};

constexpr const WaitName& wait_name(WaitKind kind) {
  return kWaitNames.at(static_cast<std::size_t>(kind));
}

}  // namespace stint
