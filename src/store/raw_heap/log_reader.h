// Reads the heap log of one program image (format/heap_log.h) while it is being written.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "format/heap_log.h"
#include "model/stack_tree.h"
#include "store/growing_image.h"
#include "store/raw_heap/raw_heap.h"

namespace stint {

class HeapLogReader {
 public:
  using Sink = std::function<void(std::span<const HeapEvent>)>;

  // A collector lets the program use again the pages that it has read.
  HeapLogReader(const std::string& path, const raw::Session& session, bool is_collector);

  // Null until the program has written them.
  const raw::Image* image();
  const raw::HeapLog* log() { return writable_log(); }

  // Passes on, in order, the events up to `until`, which must have been read from the clock before
  // this call. Whatever led to such an event was logged before it, so none can turn up later.
  void read(raw::Ticks until, const Sink& sink);

  // For a collector that has read an ended image: frees the memory behind the log's pages.
  void discard_pages(const std::string& path) const;

  const std::vector<RawHeapFrame>& frames() const { return frames_; }
  const std::vector<HeapStack>& stacks() const { return stacks_.nodes(); }
  bool is_damaged() const { return is_damaged_; }

 private:
  struct Lane {
    raw::FileOffset page = 0;
    std::size_t word = 0;
    raw::Ticks time = 0;  // Of its next event, once that has been seen.
    std::int32_t thread = 0;
    HeapFunction last_function = HeapFunction::free;
    std::vector<StackId> stacks = {kNoStack};  // By the lane's numbers.
    // The stack defined last, outermost first.
    std::vector<std::pair<RawHeapFrame, StackId>> last_path = {};
  };

  raw::HeapLog* writable_log();
  void find_new_lanes();
  // Both return whether they stopped at an event later than `until`.
  bool read_lane(Lane& lane, raw::Ticks until);
  bool read_words(Lane& lane, std::span<const std::uint64_t> words, raw::Ticks until);
  const std::uint64_t* read_call(Lane& lane, const std::uint64_t* next);
  void define_stack(Lane& lane, std::uint32_t number, std::span<const raw::HeapLogFrame> frames);
  std::uint32_t intern(const RawHeapFrame& frame);
  void note_round();
  void flush();

  GrowingImage file_;
  const raw::Session& session_;
  bool is_collector_;
  bool is_damaged_ = false;
  double ns_per_tick_;
  raw::Ticks clock_cost_ = 0;
  raw::Ticks latest_ticks_ = 0;
  Cost latest_time_ = 0;
  raw::FileOffset newest_lane_ = 0;
  std::vector<Lane> lanes_;
  absl::flat_hash_set<raw::FileOffset> pages_;
  std::vector<RawHeapFrame> frames_;
  absl::flat_hash_map<std::tuple<raw::Ref, raw::Ref, std::uint64_t>, std::uint32_t> frame_ids_;
  StackTree stacks_;
  const Sink* sink_ = nullptr;
  std::array<HeapEvent, 256> batch_;
  std::size_t batched_ = 0;
};

}  // namespace stint
