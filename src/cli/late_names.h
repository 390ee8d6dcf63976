#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/profile.h"

namespace stint {

// Names the functions and heap frames that are only "module+0xOFFSET", from files of the very same
// builds, in `places` or the usual ones. Returns how many it named. Function ids stay valid.
std::size_t add_late_names(Profile& profile, const std::vector<std::string>& places);

}  // namespace stint
