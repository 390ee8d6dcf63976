#include "model/heap_builder.h"

#include <algorithm>
#include <cmath>

namespace stint {

HeapBuilder::HeapBuilder(const Options& options)
    : options_(options), blocks_(options.granule_bits) {}

[[gnu::always_inline]] inline HeapBuilder::Caller& HeapBuilder::caller_of(const HeapEvent& event) {
  if (last_caller_ == nullptr || last_caller_->id != event.thread) [[unlikely]] {
    const Caller added{.id = event.thread, .index = static_cast<std::uint32_t>(callers_.size())};
    last_caller_ = &callers_.try_emplace(event.thread, added).first->second;
  }
  return *last_caller_;
}

[[gnu::always_inline]] inline std::uint32_t HeapBuilder::site_of(StackId stack) {
  const StackId shifted = stack + 1;
  if (shifted >= site_by_stack_.size()) [[unlikely]]
    site_by_stack_.resize(std::size_t{shifted} + 1, kNoStack);
  std::uint32_t& site = site_by_stack_[shifted];
  if (site == kNoStack) [[unlikely]] {
    site = static_cast<std::uint32_t>(sites_.size());
    sites_.emplace_back().stack = stack;
  }
  return site;
}

[[gnu::always_inline]] inline HeapBuilder::Site& HeapBuilder::before_changing(std::uint32_t index) {
  Site& site = sites_[index];
  if (site.peak != peaks_) site.amounts.peak_bytes = site.amounts.unfreed_bytes;
  site.peak = peaks_;
  return site;
}

[[gnu::always_inline]] inline void HeapBuilder::allocate(const HeapEvent& event, Caller& caller) {
  const std::uint64_t size = event.bytes();
  const HeapBlock block{size, event.usable - std::min(size, event.usable), site_of(event.stack),
                        caller.index};
  while (!blocks_.insert(event.address, block)) [[unlikely]] evict(event);

  if (allocations_ == 0) first_allocation_time_ = time_;
  last_allocation_time_ = time_ - first_allocation_time_;
  HeapAmounts& amounts = before_changing(block.site).amounts;
  ++amounts.allocations;
  ++amounts.unfreed_blocks;
  amounts.allocated_bytes += size;
  amounts.unfreed_bytes += size;
  ++allocations_;
  ++entry_points_[static_cast<std::size_t>(event.function)].sizes[size];
  curve_.allocated(size);
  caller.last_allocated = event.address;

  process_.usable_bytes += event.usable;
  live_bytes_ += size;
  live_slack_ += block.slack;
  highest_bytes_ = std::max(highest_bytes_, live_bytes_);
  if (live_bytes_ > peak_bytes_) {
    peak_bytes_ = live_bytes_;
    process_.peak_usable_bytes = live_bytes_ + live_slack_;
    ++peaks_;
  }
  if (growth_.is_due(allocations_, last_allocation_time_)) [[unlikely]]
    growth_.add(last_allocation(), live_at_last_allocation());
  if (options_.observer != nullptr) [[unlikely]]
    options_.observer->allocated(event, records_);
}

[[gnu::always_inline]] inline void HeapBuilder::take_off(std::uint64_t address,
                                                         const HeapBlock& block) {
  Site& site = before_changing(block.site);
  if (site.allocation != allocations_) site.bytes_at_allocation = site.amounts.unfreed_bytes;
  site.allocation = allocations_;
  --site.amounts.unfreed_blocks;
  site.amounts.unfreed_bytes -= block.size;
  live_bytes_ -= block.size;
  live_slack_ -= block.slack;
  curve_.released(block.size);
  if (options_.observer != nullptr) [[unlikely]]
    options_.observer->released(address, block.size);
}

// Returns the block's size.
[[gnu::always_inline]] inline std::uint64_t HeapBuilder::release(std::uint64_t address,
                                                                 const HeapEvent& event,
                                                                 Caller& caller) {
  if (address == 0) return 0;
  const std::optional<HeapBlock> block = blocks_.release(address, event.stack);
  if (!block) [[unlikely]] {
    release_unknown(address, event);
    return 0;
  }
  take_off(address, *block);
  const bool own = block->thread == caller.index;
  process_.cross_thread_frees += own ? 0 : 1;
  sites_[block->site].amounts.temporaries += own && address == caller.last_allocated ? 1 : 0;
  return block->size;
}

[[gnu::always_inline]] inline void HeapBuilder::call(const HeapEvent& event) {
  Caller& caller = caller_of(event);
  time_ = std::max(time_, event.time);
  std::uint64_t size = event.bytes();
  if (only_releases(event.function)) {
    size = caller.last_released_size = release(event.address, event, caller);
  } else {
    if (resizes(event.function)) end_resize(event, caller);
    if (event.address != 0) allocate(event, caller);
  }
  ++entry_points_[static_cast<std::size_t>(event.function)].calls;
  if (event.timing != HeapEvent::Timing::untimed) add_duration(event, size);
  if (curve_.is_due(++calls_)) [[unlikely]] {
    curve_.add(point());
    highest_bytes_ = 0;
  }
}

void HeapBuilder::add(std::span<const HeapEvent> events) {
  constexpr std::size_t kAhead = 8;
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (index + kAhead < events.size()) blocks_.prefetch(events[index + kAhead].address);
    const HeapEvent& event = events[index];
    if (event.kind == HeapEvent::Kind::call) [[likely]] {
      call(event);
    } else if (event.kind == HeapEvent::Kind::resize_begun) {
      begin_resize(event);
    } else if (event.kind == HeapEvent::Kind::release_timed) {
      add_duration(event, caller_of(event).last_released_size);
    }
    if (options_.observer != nullptr && event.kind != HeapEvent::Kind::empty) [[unlikely]]
      options_.observer->replayed(event);
    records_ += event.is_record() ? 1 : 0;
  }
}

// A bad address is reported now, since the allocator may abort and the call never end.
void HeapBuilder::begin_resize(const HeapEvent& event) {
  Caller& caller = caller_of(event);
  caller.resizing = event.address;
  caller.resize_released = !blocks_.is_live(event.address);
  if (caller.resize_released) release_unknown(event.address, event);
}

void HeapBuilder::end_resize(const HeapEvent& event, Caller& caller) {
  const bool failed = event.address == 0 && event.size != 0;
  if (failed) inherited_and_freed_.erase(caller.resizing);
  if (!failed && !caller.resize_released) release(event.argument, event, caller);
  caller.resizing = 0;
  caller.resize_released = false;
}

// The address of a live block was handed out. That is right if a realloc has just moved the block.
void HeapBuilder::evict(const HeapEvent& event) {
  for (auto& [id, other] : callers_) {
    if (other.resizing != event.address || other.resize_released) continue;
    other.resize_released = true;
    release(event.address, event, other);
    return;
  }
  const HeapBlock old = blocks_.release(event.address, event.stack).value();
  HeapFinding found = finding(HeapFinding::Kind::already_live, event.address, event);
  found.allocated_at = sites_[old.site].stack;
  findings_.add(std::move(found));
  take_off(event.address, old);
}

void HeapBuilder::release_unknown(std::uint64_t address, const HeapEvent& event) {
  HeapFinding found = finding(HeapFinding::Kind::double_free, address, event);
  if (const auto freed = blocks_.last_release(address)) {
    found.allocated_at = sites_[freed->site].stack;
    found.freed_at = freed->stack;
  } else if (!options_.inherits_blocks) {
    found.kind = HeapFinding::Kind::invalid_free;
  } else if (inherited_and_freed_.insert(address).second) {
    return;
  }
  findings_.add(std::move(found));
}

HeapFinding HeapBuilder::finding(HeapFinding::Kind kind, std::uint64_t address,
                                 const HeapEvent& event) const {
  return {.kind = kind,
          .record = records_,
          .address = address,
          .threads = {event.thread},
          .stack = event.stack};
}

void HeapBuilder::add_duration(const HeapEvent& event, std::uint64_t size) {
  EntryPoint& entry = entry_points_[static_cast<std::size_t>(event.function)];
  // One stall, taken for many, would swamp the estimate.
  constexpr Cost kStall = 100'000;
  const bool random = event.timing == HeapEvent::Timing::timed_at_random && event.duration < kStall;
  Timed& timed = random ? entry.random : entry.certain;
  ++timed.calls;
  timed.time += static_cast<double>(event.duration);
  const unsigned index = size_class(size);
  if (index >= entry.latencies.size()) entry.latencies.resize(index + 1);
  entry.latencies[index].add(event.duration, random ? options_.random_timing_odds : 1);
}

void HeapBuilder::note_resident(std::uint64_t bytes) {
  resident_bytes_ = bytes;
  process_.peak_resident_bytes = std::max(process_.peak_resident_bytes, bytes);
}

HeapPoint HeapBuilder::point() const {
  return {calls_, time_, live_bytes_, std::max(highest_bytes_, live_bytes_), resident_bytes_};
}

GrowthLog::LiveBytes HeapBuilder::live_at_last_allocation() const {
  GrowthLog::LiveBytes live(sites_.size());
  std::ranges::transform(sites_, live.begin(), [&](const Site& site) {
    return site.allocation == allocations_ ? site.bytes_at_allocation : site.amounts.unfreed_bytes;
  });
  return live;
}

HeapCalls HeapBuilder::summarize(const EntryPoint& entry) {
  HeapCalls calls;
  calls.count = entry.calls;
  calls.timed = entry.certain.calls + entry.random.calls;
  calls.latencies = entry.latencies;
  if (calls.timed != 0) {
    const Timed& typical = entry.random.calls != 0 ? entry.random : entry.certain;
    const double rest = typical.time / static_cast<double>(typical.calls) *
                        static_cast<double>(entry.calls - entry.certain.calls);
    constexpr double kLongest = 1e17;  // Leaves room to add up the functions of a damaged trace.
    calls.time = std::llround(std::min(entry.certain.time + rest, kLongest));
  }
  entry.sizes.for_each([&](std::uint64_t size, std::uint64_t count) {
    if (count != 0) calls.sizes.push_back({size, count});
  });
  std::ranges::sort(calls.sizes, {}, &SizeCount::size);
  return calls;
}

Heap HeapBuilder::heap() {
  Heap heap;
  heap.sites.reserve(sites_.size());
  for (std::uint32_t index = 0; index < sites_.size(); ++index) {
    const Site& site = before_changing(index);
    heap.sites.push_back({site.stack, site.amounts});
    heap.total += site.amounts;
  }
  growth_.measure(last_allocation(), live_at_last_allocation(), heap.sites);
  std::ranges::transform(entry_points_, heap.calls.begin(), summarize);
  heap.history = curve_.history(point());
  heap.findings = findings_.all();
  HeapProcess& process = heap.processes.emplace_back(process_);
  process.amounts = heap.total;
  process.threads = callers_.size();
  if (process.usable_bytes == 0) process.peak_usable_bytes = 0;
  return heap;
}

}  // namespace stint
