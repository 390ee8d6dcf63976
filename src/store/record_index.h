#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "format/raw.h"

namespace stint {

// Keeps a number for each record of some blocks. Records refer mostly to their neighbours, so
// finding them by position stays in the cache where hashing their addresses would not.
class RecordIndex {
 public:
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  struct Span {
    raw::Ref first_record;
    std::size_t record_bytes;
    std::size_t bytes;
    std::size_t first_slot = 0;
  };

  explicit RecordIndex(std::vector<Span> spans) : spans_(std::move(spans)) {
    // No site or node is this small, and a damaged size must not ask for gigabytes.
    constexpr std::size_t kSmallestRecord = 32;
    std::erase_if(spans_, [](const Span& span) { return span.record_bytes < kSmallestRecord; });
    std::ranges::sort(spans_, {}, &Span::first_record);
    std::size_t slots = 0;
    for (Span& span : spans_) {
      span.first_slot = std::exchange(slots, slots + span.bytes / span.record_bytes + 1);
    }
    numbers_.resize(slots, kNone);
  }

  std::size_t room() const { return numbers_.size(); }

  void set(raw::Ref record, std::size_t number) {
    if (const std::size_t slot = slot_of(record); slot != kNone) numbers_[slot] = number;
  }

  std::size_t find(raw::Ref record) const {
    const std::size_t slot = slot_of(record);
    return slot != kNone ? numbers_[slot] : kNone;
  }

 private:
  std::size_t slot_of(raw::Ref record) const {
    const auto after = std::ranges::upper_bound(spans_, record, {}, &Span::first_record);
    if (after == spans_.begin()) return kNone;
    const Span& span = after[-1];
    const std::uint64_t offset = record - span.first_record;
    if (offset >= span.bytes || offset % span.record_bytes != 0) return kNone;
    return span.first_slot + offset / span.record_bytes;
  }

  std::vector<Span> spans_;
  std::vector<std::size_t> numbers_;
};

}  // namespace stint
