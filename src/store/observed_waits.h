// What the collector saw of an image's blocked threads. It lies beside the image's raw file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "format/raw.h"
#include "model/module_file.h"
#include "model/profile.h"

namespace stint {

struct ObservedFrame {
  std::uint32_t module = 0;   // An index into ObservedWaits::modules.
  std::uint64_t address = 0;  // A link-time address within the function.
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the defaulted comparison.
  auto operator<=>(const ObservedFrame&) const = default;
};

// The runtime measures how long a node was blocked. These weights only divide that time.
struct ObservedWait {
  raw::Ref node = 0;
  WaitKind kind = WaitKind::other;
  std::vector<ObservedFrame> frames;  // Those below the node, innermost first.
  raw::Ticks weight = 0;
  std::uint64_t looks = 0;
};

// Blocking since a thread's latest hook, which the runtime will never measure if it is killed.
struct ObservedStretch {
  raw::Ref thread = 0;
  raw::Ticks last = 0;  // The value of raw::Thread::last that this follows.
  raw::Ticks blocked = 0;
  raw::Ticks still_blocked_at = 0;  // The latest look; 0 if that found the thread running.

  raw::Ticks blocked_until(raw::Ticks end) const {
    return blocked + (still_blocked_at != 0 && end > still_blocked_at ? end - still_blocked_at : 0);
  }
};

// For a timeline: a wait that two looks or more in a row found.
struct ObservedLongWait {
  std::uint64_t wait = 0;  // An index into ObservedWaits::waits.
  raw::Ticks from = 0;
  raw::Ticks to = 0;
};

struct ObservedWaits {
  std::vector<ModuleFile> modules;  // One with no path stands for code outside any module.
  std::vector<ObservedWait> waits;
  std::vector<ObservedStretch> stretches;
  std::vector<ObservedLongWait> long_waits;  // The latest ones.
};

// Replaces the file in one step, so that it can be read at any time.
void write_observed_waits(const std::filesystem::path& image, const ObservedWaits& observed);

// Empty if the file is missing or damaged, which leaves waits measured but unexplained.
ObservedWaits read_observed_waits(const std::filesystem::path& image);

}  // namespace stint
