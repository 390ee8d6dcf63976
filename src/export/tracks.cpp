#include "export/tracks.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <utility>

#include "support/text.h"

namespace stint {
namespace {

template <typename Owner>
std::vector<Track> tracks_of(const std::vector<Owner>& owners, std::string Owner::*name,
                             std::string_view kind) {
  std::vector<Track> tracks;
  absl::flat_hash_set<std::int64_t> taken;
  for (const Owner& owner : owners) {
    const bool usable =
        owner.id > 0 && std::in_range<std::int32_t>(owner.id) && taken.insert(owner.id).second;
    Track& track = tracks.emplace_back();
    track.id = usable ? static_cast<std::int32_t>(owner.id) : 0;
    track.name = valid_utf8(owner.*name);
    if (!usable && track.name.empty()) track.name = fmt::format("{} {}", kind, owner.id);
  }
  std::int32_t spare = 0;
  for (Track& track : tracks) {
    while (track.id == 0) track.id = taken.contains(++spare) ? 0 : spare;
  }
  return tracks;
}

}  // namespace

std::vector<Track> process_tracks(const Profile& profile) {
  return tracks_of(profile.processes, &Process::command, "process");
}

std::vector<Track> thread_tracks(const Profile& profile) {
  return tracks_of(profile.threads, &Thread::name, "thread");
}

}  // namespace stint
