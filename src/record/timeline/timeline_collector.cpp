#include "record/timeline/timeline_collector.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>

namespace stint {
namespace {

constexpr std::chrono::milliseconds kDrainInterval{4};
// Smaller batches would compress badly, so they stay in the ring.
constexpr std::size_t kFewestDrainedPages = 32;

}  // namespace

TimelineCollector::TimelineCollector(Session& session, const std::filesystem::path& spool_folder)
    : session_(session) {
  if (session.header().timeline != raw::TimelineMode::whole) return;
  spool_.emplace(spool_folder);
  drainer_ = std::jthread(std::bind_front(&TimelineCollector::drain_until, this));
}

void TimelineCollector::drain_until(const std::stop_token& stop) try {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    search_.do_if_due([this] { find_rings(); });
    bool is_behind = false;
    for (auto& [path, ring] : rings_) is_behind |= ring.pages != nullptr && drain(ring);
    stopped.wait_for(lock, stop, is_behind ? kDrainInterval / 20.0 : kDrainInterval,
                     [] { return false; });
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "stint: no longer collecting the timeline: {}\n", error.what());
}

void TimelineCollector::find_rings() {
  const std::uint32_t count = current_value(session_.header().control.rings);
  if (std::exchange(known_rings_, count) == count) return;
  rings_.find_new();
  rings_.look_at_each([this](Ring& ring, bool is_over) {
    ring.find_pages();
    if (is_over && ring.pages != nullptr) drain(ring);  // A capture copies the few that are left.
  });
}

void TimelineCollector::Ring::find_pages() {
  if (pages != nullptr || !image.update()) return;
  const std::span<std::byte> block = image.event_block();
  if (block.size() < sizeof(raw::EventRing)) return;
  pages = reinterpret_cast<raw::EventRing*>(block.data());
  capacity = (block.size() - sizeof(raw::EventRing)) / sizeof(raw::EventPage);
}

// Returns whether more may be waiting already.
bool TimelineCollector::drain(Ring& ring) {
  raw::EventRing& pages = *ring.pages;
  // A page that closes during the search may follow one that the search has passed.
  const std::uint64_t closed = current_value(pages.closed);
  const std::size_t count = std::min<std::size_t>(current_value(pages.pages), ring.capacity);
  const std::size_t fewest =
      std::clamp<std::size_t>(session_.header().ring_pages / 4, 1, kFewestDrainedPages);
  if (closed - pages.drained < fewest) return false;

  std::vector<RingPage> ready;
  for (std::size_t index = 0; index < count; ++index) {
    const raw::EventPage& page = pages.page(index);
    // In this order, since a thread may be taking the page back.
    if (current_value(page.is_drained) != 0) continue;
    const std::uint64_t closed_as = current_value(page.closed);
    if (closed_as != 0 && closed_as <= closed) ready.push_back({&page, page.id});
  }
  order_for_batches(ready);
  for (std::span<const RingPage> rest = ready; !rest.empty();) {
    const auto some = rest.first(std::min(rest.size(), PageBatch::kMostPages));
    rest = rest.subspan(some.size());
    batch_.clear();
    for (const auto& [page, id] : some) {
      batch_.add(*page, id);
      std::atomic_ref(const_cast<raw::EventPage*>(page)->is_drained) = 1;
    }
    std::atomic_ref(pages.drained) += some.size();
    pack(batch_, payload_);
    spool_->add(ring.image.header().pid, packer_.pack(ChunkKind::events, payload_, batch_.times()),
                batch_.words.size());
  }
  return ready.size() > 4 * PageBatch::kMostPages;
}

TimelineCollector::Capture TimelineCollector::capture() {
  const std::scoped_lock lock(mutex_);
  return {session_.now(), batch_.lead_in, spool_ ? spool_->extent() : ChunkSpool::Extent{},
          copy_rings(session_.folder(), spool_ ? DrainedPages::skipped : DrainedPages::copied)};
}

std::uint64_t TimelineCollector::give_up(Capture& capture) {
  std::uint64_t words = spool_ ? spool_->give_up() : 0;
  for (const RingCopy::Batch& batch : capture.rings.batches) words += batch.events.words.size();
  capture.rings.batches.clear();
  capture.spooled.chunks = 0;
  return words;
}

void TimelineCollector::write(const Capture& capture, Timeline timeline, std::optional<int> pid,
                              ChunkWriter& chunks) {
  timeline.lead_in = capture.lead_in;
  capture.rings.describe(timeline);
  clip(timeline.spans, {0, capture.time});
  if (const raw::Ticks kept = session_.header().kept_ticks; kept != 0) {
    raw::Ticks end = 0;
    for (const EventLane& lane : timeline.lanes)
      end = std::max(end, std::min(lane.end, capture.time));
    if (end > timeline.start + kept) timeline.kept_from = std::max(timeline.kept_from, end - kept);
  }
  write_timeline(timeline, chunks);
  if (spool_) spool_->copy(capture.spooled, pid, chunks);
  capture.rings.write(timeline, pid, chunks);
}

}  // namespace stint
