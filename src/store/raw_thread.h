// One thread of a raw recording, with names in place of addresses.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cmath>
#include <vector>

#include "model/profile.h"
#include "store/observed_waits.h"
#include "store/raw_image.h"
#include "store/raw_names.h"

namespace stint {

// What the threads of one image have in common.
struct ImageContext {
  const raw::Session& session;
  const RawImage& image;
  const ObservedWaits& waits;
  absl::flat_hash_map<raw::Ref, CodeFile*> modules;
  FunctionNames& names;
  Profile& profile;
  raw::Ticks end;

  CodeFile* file(raw::Ref module) const {
    const auto found = modules.find(module);
    return found != modules.end() ? found->second : nullptr;
  }
  // Damaged figures are held to a range in which sums cannot overflow.
  Cost ns(double ticks) const {
    constexpr double kLongest = 1e17;
    return std::llround(
        std::clamp(ticks * 1e9 / static_cast<double>(session.ticks_per_second), 0.0, kLongest));
  }
  Cost since_start(raw::Ticks time) const {
    return time > session.start ? ns(static_cast<double>(time - session.start)) : 0;
  }
};

// A share of a timed node's time, and the untimed frames below it in which that was seen.
struct Portion {
  std::vector<NamedFrame> frames;  // Outermost first.
  double weight = 0;
  std::uint64_t samples = 0;
  WaitKind kind = WaitKind::preempted;  // Of its waiting: a thread is preempted where it runs.
};

// One wait that the observer saw for some time.
struct LongWait {
  raw::Ticks from = 0;
  raw::Ticks to = 0;
  std::size_t portion = 0;  // An index into its path's `blocked_portions`.
};

// A raw node, with its times corrected and in nanoseconds.
struct RawPath {
  static constexpr std::size_t kNone = RecordIndex::kNone;

  raw::Ref ref = 0;
  std::uint32_t number = 0;
  raw::HookKind hook = raw::HookKind::scope;
  raw::SiteKind kind = raw::SiteKind::root;
  NamedFrame frame;
  std::size_t parent = kNone;
  std::size_t timed = kNone;  // The nearest path at or above it that is not an unwound frame.
  std::uint64_t calls = 0;
  std::uint64_t open_calls = 0;
  Cost running = 0;
  Cost blocked = 0;
  Cost preempted = 0;
  Cost overhead = 0;
  std::vector<Portion> running_portions;
  std::vector<Portion> blocked_portions;
  std::vector<LongWait> long_waits;
};

struct RawThread {
  Thread thread;               // All but its nodes.
  std::vector<RawPath> paths;  // Parents first.
  std::uint64_t folded_calls = 0;
  bool has_every_call = false;  // Thread::functions is in order, and lacks no demoted function.

  // For its EventLane.
  raw::Ref ref = 0;
  std::uint32_t lane = 0;
  raw::Ticks end = 0;
  raw::Ticks blocked_at_end = 0;
};

// Gives samples that landed in a path to the timed path at or above it.
void add_running_portion(std::vector<RawPath>& paths, std::size_t index, Portion portion);

RawThread read_raw_thread(const ImageContext& context, raw::Ref ref, const raw::Thread& record);

}  // namespace stint
