#include "runtime/timeline/ring.h"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>

#include "runtime/control.h"
#include "runtime/lock.h"
#include "runtime/waiting.h"

namespace stint::runtime {
namespace {

// The ring grows unless one of this many pages is free, so it stays small enough for the cache.
constexpr std::size_t kQuickLook = 4;
// Getting memory is slow, so it should delay few of a server's requests.
constexpr std::size_t kGrowthPages = 16;
// A collector that drains nothing for this long has died or stalled.
constexpr std::uint64_t kCollectorPatienceNs = 250'000'000;
constexpr timespec kPageWait{0, 200'000};

std::atomic<raw::EventRing*> event_ring;
std::atomic<std::size_t> held_pages;
std::size_t most_pages;
std::atomic<bool> ring_is_stuck;  // Memory for it has run out.

template <typename Field>
std::atomic_ref<Field> shared(Field& field) {
  return std::atomic_ref(field);
}

raw::EventRing* find_ring() {
  if (event_ring != nullptr || ring_is_stuck) return event_ring;
  const Lock lock;
  if (event_ring != nullptr) return event_ring;
  // The program may have a lower limit than its launcher had.
  rlimit address_space{};
  system_call(SYS_getrlimit, RLIMIT_AS, &address_space);
  most_pages = std::min<std::size_t>(
      session.most_pages,
      address_space.rlim_cur / raw::kAddressSpacePerRingByte / sizeof(raw::EventPage));
  event_ring = static_cast<raw::EventRing*>(append_block(
      raw::BlockKind::events, nullptr, sizeof(raw::EventRing),
      sizeof(raw::EventRing) + most_pages * sizeof(raw::EventPage), sizeof(raw::EventRing)));
  ring_is_stuck = event_ring == nullptr;
  ++shared(control->rings);
  return event_ring;
}

std::size_t closed_pages(raw::EventRing& ring) {
  const std::size_t pages = shared(ring.pages);
  return pages - std::min<std::size_t>(held_pages, pages);
}

raw::EventPage* add_page(raw::EventRing& ring) {
  if (ring_is_stuck || closed_pages(ring) >= session.ring_pages) return nullptr;
  const Lock lock;
  raw::EventPage* page = &ring.page(ring.pages);
  const std::size_t step = ring.pages < kGrowthPages ? 1 : kGrowthPages;
  const std::size_t bytes = std::min(step, most_pages - ring.pages) * sizeof(*page);
  if (bytes == 0 || (ring.pages % step == 0 && !reserve_arena(address_of(page), bytes))) {
    ring_is_stuck = true;
    return nullptr;
  }
  ++shared(ring.pages);
  return page;
}

bool is_reusable(raw::EventRing& ring, raw::EventPage& page, std::uint64_t closed, raw::Ticks time,
                 bool is_needed) {
  if (closed == 0) return false;
  if (session.timeline == raw::TimelineMode::whole) return shared(page.is_drained) != 0;
  // A page that its thread held for long lies among older ones, but must not go with them.
  if (is_needed) return shared(ring.closed) - closed >= closed_pages(ring) * 3 / 4;
  return session.kept_ticks != 0 && shared(page.end) + session.kept_ticks < time;
}

raw::EventPage* reuse_page(raw::EventRing& ring, raw::Ticks time, bool is_needed) {
  const std::size_t pages = shared(ring.pages);
  const std::size_t first = shared(ring.cursor).load(std::memory_order_relaxed);
  const std::size_t looks = is_needed ? pages : std::min(pages, kQuickLook);
  for (std::size_t look = 0; look < looks; ++look) {
    const std::size_t index = (first + look) % pages;
    shared(ring.cursor).store(index + 1, std::memory_order_relaxed);
    raw::EventPage& page = ring.page(index);
    std::uint64_t closed = shared(page.closed);
    if (!is_reusable(ring, page, closed, time, is_needed) ||
        !shared(page.closed).compare_exchange_strong(closed, 0)) {
      continue;
    }
    raw::Ticks until = shared(ring.overwritten_until);
    while (until < page.end &&
           !shared(ring.overwritten_until).compare_exchange_weak(until, page.end)) {
    }
    return &page;
  }
  return nullptr;
}

raw::EventPage* wait_for_page(raw::EventRing& ring) {
  std::uint64_t drained = shared(ring.drained);
  const raw::Ticks patience = ticks_from_ns(kCollectorPatienceNs);
  for (raw::Ticks deadline = now() + patience; now() < deadline;) {
    const int never_woken = 0;
    system_call(SYS_futex, &never_woken, FUTEX_WAIT_PRIVATE, 0, &kPageWait);
    if (shared(ring.drained) == drained) continue;
    if (raw::EventPage* page = reuse_page(ring, 0, true)) return page;
    drained = shared(ring.drained);
    deadline = now() + patience;
  }
  return reuse_page(ring, 0, true);
}

}  // namespace

raw::EventPage* take_page(Thread& thread, bool may_wait) {
  raw::EventRing* ring = find_ring();
  if (ring == nullptr) return nullptr;
  raw::EventPage* page = reuse_page(*ring, thread.last, false);
  if (page == nullptr) page = add_page(*ring);
  if (page == nullptr) page = reuse_page(*ring, thread.last, true);
  if (page == nullptr && may_wait && session.timeline == raw::TimelineMode::whole) {
    page = wait_for_page(*ring);
    start_measuring_waits(thread);
  }
  if (page != nullptr) ++held_pages;
  return page;
}

// A reader copies a page between two looks at its id.
void open_page(raw::EventPage& page, const PageStart& start) {
  shared(page.id) = 0;
  std::atomic_thread_fence(std::memory_order_release);
  page.follows = start.follows;
  page.start = start.time;
  page.end = 0;
  page.restated_at = start.restated_at;
  page.lane = start.lane;
  page.used = 0;
  // Takes the page out of the collector's cache in one go, not with a stall for each line.
  if (page.is_drained != 0) __builtin_memset(page.words.data(), 0, sizeof(page.words));
  page.restates = start.restates;
  page.is_drained = false;
  publish(page.id, ++shared(event_ring.load()->opened));
}

void close_page(raw::EventPage& page, raw::Ticks end) {
  publish(page.end, end);
  --held_pages;
  publish(page.closed, ++shared(event_ring.load()->closed));
}

void forget_ring() {
  event_ring = nullptr;
  held_pages = 0;
  ring_is_stuck = false;
}

}  // namespace stint::runtime
