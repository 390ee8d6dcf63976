#include "runtime/heap/lane.h"

#include <atomic>
#include <ctime>
#include <utility>

#include "runtime/frames.h"
#include "runtime/heap/overhead.h"
#include "runtime/lock.h"
#include "runtime/session.h"

namespace stint::runtime {
namespace {

// Past this, threads wait for a collector that is working rather than add pages.
constexpr std::size_t kUsualLogBytes = std::size_t{32} << 20;
// Without one the log grows, up to this.
constexpr std::size_t kLargestLogBytes = std::size_t{1} << 30;
constexpr std::size_t kPagesWithoutWaiting = 4;
constexpr std::uint64_t kPatienceNs = 250'000'000;

std::atomic<std::size_t> log_bytes;
std::atomic<std::uint64_t> stalled_round;  // The collector was last given up on in this round.

template <typename Record>
Record* append_record(raw::FileOffset& offset) {
  const Lock lock;
  void* record =
      append_block(raw::BlockKind::heap, nullptr, sizeof(Record), sizeof(Record), sizeof(Record));
  offset = image->used_bytes - round_up(sizeof(Record), sizeof(raw::Block));
  return static_cast<Record*>(record);
}

std::uint64_t collector_rounds() {
  return __atomic_load_n(&heap_log->collector_rounds, __ATOMIC_RELAXED);
}

}  // namespace

raw::HeapLog* heap_log;

bool open_heap_log() {
  raw::FileOffset offset = 0;
  heap_log = append_record<raw::HeapLog>(offset);
  log_bytes = 0;
  stalled_round = ~std::uint64_t{0};
  if (heap_log != nullptr) publish(image->heap_log, offset);
  return heap_log != nullptr;
}

bool Lane::open() {
  const Lock lock;
  raw::FileOffset offset = 0;
  auto* lane = append_record<raw::HeapLane>(offset);
  oldest_ = lane != nullptr ? new_page() : nullptr;
  if (oldest_ == nullptr) return false;
  *lane = {heap_log->newest_lane, oldest_->offset};
  start_page(oldest_);
  publish(heap_log->newest_lane, offset);
  return true;
}

Lane::Page* Lane::new_page() {
  if (log_bytes.fetch_add(sizeof(Page)) >= kLargestLogBytes) return nullptr;
  raw::FileOffset offset = 0;
  Page* page = append_record<Page>(offset);
  if (page != nullptr) page->offset = offset;
  return page;
}

void Lane::start_page(Page* page) {
  page->used_words = 0;
  page->next = 0;
  page->is_read = 0;
  newest_ = page;
  next_ = page->words.data();
  end_ = next_ + page->words.size();
  ++unread_pages_;
  for (std::size_t word = 0; word < kPrefetchedWords; word += 8) {
    prefetch_for_writing(address_of(next_ + word));
  }
}

void Lane::reclaim_read_pages() {
  while (oldest_ != newest_ && __atomic_load_n(&oldest_->is_read, __ATOMIC_ACQUIRE) != 0) {
    Page* page = std::exchange(oldest_, oldest_->link);
    page->link = std::exchange(spare_, page);
    --unread_pages_;
  }
}

void Lane::wait_for_collector() {
  std::uint64_t round = collector_rounds();
  raw::Ticks since = now();
  while (spare_ == nullptr && round != stalled_round) {
    const timespec pause{0, 100'000};
    system_call(SYS_nanosleep, &pause, nullptr);
    reclaim_read_pages();
    if (const std::uint64_t latest = collector_rounds(); latest != round) {
      round = latest;
      since = now();
    } else if (now() - since > ticks_from_ns(kPatienceNs)) {
      stalled_round = round;
    }
  }
}

bool Lane::turn_page() {
  const Overhead overhead;
  reclaim_read_pages();
  if (log_bytes >= kUsualLogBytes && unread_pages_ >= kPagesWithoutWaiting) wait_for_collector();
  Page* page = spare_ != nullptr ? std::exchange(spare_, spare_->link) : new_page();
  if (page == nullptr) return false;
  Page* full = newest_;
  start_page(page);
  full->link = page;
  publish(full->next, page->offset);
  return true;
}

}  // namespace stint::runtime
