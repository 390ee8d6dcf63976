// Says in words what a raw recording lacks.
#pragma once

#include <vector>

#include "format/raw.h"
#include "model/profile.h"

namespace stint {

inline constexpr const char* kLostEvents =
    "Events are missing from the timeline because the disk or shared memory was full, or too slow; "
    "sums over the whole run are complete.";

void add_image_warnings(const raw::Image& image, std::vector<Warning>& warnings);

// For a launched process that did not exit.
void add_ending_warning(const raw::Session& session, std::vector<Warning>& warnings);

// For what shows only in the finished profile.
void add_profile_warnings(const raw::Session& session, Profile& profile);

}  // namespace stint
