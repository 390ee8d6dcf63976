#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/profile.h"

namespace stint {

// A process or thread as a timeline viewer wants it: with an id that is positive, fits 32 bits and
// is the only one of its kind. It keeps its own where that is so.
struct Track {
  std::int32_t id = 0;
  std::string name;  // May be empty if it kept its id.
};

std::vector<Track> process_tracks(const Profile& profile);
std::vector<Track> thread_tracks(const Profile& profile);

}  // namespace stint
