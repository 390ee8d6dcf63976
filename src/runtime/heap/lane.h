// One thread's part of the heap log.
#pragma once

#include <cstddef>
#include <cstdint>

#include "format/heap_log.h"
#include "runtime/arena.h"

namespace stint::runtime {

// This image's log. Null if the heap is not being recorded.
extern raw::HeapLog* heap_log;
bool open_heap_log();

// All-zero is a lane that has not been opened.
class Lane {
 public:
  bool open();
  bool is_open() const { return newest_ != nullptr; }

  // Where to write up to `words`. Null if the log cannot grow.
  [[gnu::always_inline]] std::uint64_t* reserve(std::size_t words) {
    if (next_ + words > end_ && !turn_page()) [[unlikely]] {
      return nullptr;
    }
    return next_;
  }

  // Lets the collector read up to `end`.
  [[gnu::always_inline]] void commit(std::uint64_t* end) {
    next_ = end;
    // The collector's core holds the lines of a page that it has read.
    prefetch_for_writing(address_of(end + kPrefetchedWords));
    publish<std::uint64_t>(newest_->used_words, end - newest_->words.data());
  }

 private:
  static constexpr std::size_t kPrefetchedWords = 128;

  struct Page : raw::HeapPage {
    raw::FileOffset offset;
    Page* link;  // To the next newer page, or the next spare one.
  };

  bool turn_page();
  void start_page(Page* page);
  void reclaim_read_pages();
  void wait_for_collector();
  static Page* new_page();

  std::uint64_t* next_;
  std::uint64_t* end_;
  Page* newest_;
  Page* oldest_;
  Page* spare_;  // The most recently read first, as it is the likeliest to be in the cache.
  std::size_t unread_pages_;
};

}  // namespace stint::runtime
