// This program image's raw file, mapped into memory. It keeps no descriptor open, so the program
// may close or reuse them all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "format/raw.h"
#include "runtime/cpu.h"

namespace stint::runtime {

// The file's header. It points at a harmless stand-in while there is no file.
extern raw::Image* image;

// Starts a new file in the session folder, leaving any earlier mapping in place.
bool open_arena(std::string_view folder, raw::Ticks start);
// Unmaps the file that a forked child inherited.
void release_inherited_arena();

// Appends a zeroed block and returns its first record, or null if there is no room. Only the first
// `reserved_bytes` may be touched until reserve_arena() has been called for more.
void* append_block(raw::BlockKind kind, const void* owner, std::size_t record_bytes,
                   std::size_t bytes, std::size_t reserved_bytes);
// Makes sure that memory backs the range, so that a full file system cannot raise SIGBUS.
bool reserve_arena(Address begin, std::size_t bytes);
raw::Ref append_text(std::string_view text);

inline void note_problem(raw::Problem problem) {
  __atomic_fetch_add(&image->problems[static_cast<std::size_t>(problem)], 1, __ATOMIC_RELAXED);
}

// Hands out zeroed records from blocks of growing size. It has one user at a time.
template <typename Record, raw::BlockKind kKind>
class Pool {
 public:
  Record* take(const void* owner) {
    if (next_ == end_ && !refill(owner)) return nullptr;
    return next_++;
  }

 private:
  static constexpr std::size_t kFirstBlockBytes = 1024;
  static constexpr std::size_t kLargestBlockBytes = std::size_t{64} * 1024;

  bool refill(const void* owner) {
    block_bytes_ = std::clamp(block_bytes_ * 2, kFirstBlockBytes, kLargestBlockBytes);
    next_ = static_cast<Record*>(
        append_block(kKind, owner, sizeof(Record), block_bytes_, block_bytes_));
    end_ = next_ == nullptr ? nullptr : next_ + block_bytes_ / sizeof(Record);
    return next_ != nullptr;
  }

  Record* next_;
  Record* end_;
  std::size_t block_bytes_;
};

// Sets a record's first field, which tells a reader that the rest is filled in.
template <typename Field>
void publish(Field& first_field, Field value) {
  __atomic_store(&first_field, &value, __ATOMIC_RELEASE);
}

}  // namespace stint::runtime
