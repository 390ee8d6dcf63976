#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "record/waiting/turns.h"
#include "record/waiting/wait_probe.h"
#include "store/mapped_image.h"
#include "store/observed_waits.h"

namespace stint {

// Weighs the waits of one running image's threads.
class ImageObserver {
 public:
  ImageObserver(const std::filesystem::path& path, const raw::Session& session);

  void look(Turns& turns);
  void save();

 private:
  struct WatchedThread {
    std::int32_t id = 0;
    std::optional<WaitProbe> probe;
    raw::Ticks looked_at = 0;
    std::optional<std::size_t> wait;  // What the last look found; an index into ObservedWaits.
    raw::Ticks last = 0;              // As its record had it in the latest round.
    raw::Ticks moved_at = 0;          // When it was last known to have run.
    std::size_t long_wait = 0;        // Where its latest one may be in ObservedWaits.
  };

  void look_at(std::size_t index);
  void note_long_wait(WatchedThread& thread, raw::Ticks from, raw::Ticks to);
  std::size_t describe_wait(raw::Thread& record, WaitProbe& probe);
  std::size_t index_of(raw::Ref node, const Wait& wait);
  std::vector<ObservedFrame> observed_frames(const RemoteStack& stack);

  MappedImage image_;
  const raw::Session& session_;
  std::optional<bool> is_visible_;  // Unknown until the runtime has written the header.
  RemoteUnwinder unwinder_;
  std::uint64_t dlclose_calls_ = 0;
  std::vector<WatchedThread> threads_;  // In step with the image's, and with the stretches.
  ObservedWaits observed_;
  std::map<std::tuple<raw::Ref, WaitKind, std::vector<ObservedFrame>>, std::size_t> wait_indexes_;
  bool is_saved_ = true;
};

}  // namespace stint
