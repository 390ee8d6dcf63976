#pragma once

#include <array>
#include <string_view>

#include "model/profile.h"

namespace stint {

constexpr std::string_view wait_kind_name(WaitKind kind) {
  constexpr std::array<std::string_view, kWaitKinds> kNames = {"other", "lock", "io", "sleep",
                                                               "preempted"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace stint
