#include "store/timeline/recorded_trace.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

#include "store/raw_tree.h"
#include "store/timeline/window_sums.h"
#include "support/text.h"

namespace stint {
namespace {

// A visitor for LaneReader that passes a lane's events on.
class EventRelay {
 public:
  EventRelay(const EventLane& lane, TickScale scale, EventConsumer& consumer)
      : lane_(lane), scale_(scale), consumer_(consumer) {
    for (const LaneName& named : lane.names) names_[named.site] = named.name;
  }

  void open(std::uint32_t path, raw::Ticks time, Opening opening, const Detail& detail) {
    if (!is_call(path)) return;
    open_.emplace_back(scale_.since_start(time), opening);
    consumer_.enter(lane_.thread, open_.back().first, lane_.paths[path].function, detail);
  }

  void close(std::uint32_t path, raw::Ticks time, Ending ending) {
    if (!is_call(path)) return;
    const auto [start, opening] = open_.back();
    open_.pop_back();
    consumer_.leave(lane_.thread, scale_.since_start(time), lane_.paths[path].function, start,
                    opening == Opening::call ? ending : Ending::cut);
  }

  void run(std::uint32_t /*path*/, raw::Ticks /*ticks*/) {}
  void overhead(std::uint32_t /*path*/, raw::Ticks /*ticks*/) {}

  void wait(std::uint32_t /*path*/, TickSpan span, bool is_blocked, const LaneWait* cause) {
    frames_.clear();
    WaitKind kind = is_blocked ? WaitKind::other : WaitKind::preempted;
    if (cause != nullptr) {
      kind = cause->portion.kind;
      for (const NamedFrame& frame : cause->portion.frames) add_frame(frame);
    }
    const Cost start = scale_.since_start(span.from);
    consumer_.wait(lane_.thread, start, scale_.since_start(span.to) - start, kind, frames_);
  }

  void sample(std::uint32_t path, raw::Ticks time, raw::Ticks weight) {
    std::vector<NamedFrame> untimed;
    for (; lane_.paths[path].kind == raw::SiteKind::unwound; path = lane_.paths[path].parent) {
      untimed.push_back(lane_.paths[path].frame());
    }
    frames_.clear();
    std::for_each(untimed.rbegin(), untimed.rend(), [&](NamedFrame frame) { add_frame(frame); });
    consumer_.sample(lane_.thread, scale_.since_start(time), scale_.ns(weight), frames_);
  }

  void mark(raw::Ref site, raw::Ticks time) {
    consumer_.mark(lane_.thread, scale_.since_start(time), names_[site]);
  }

  void counter(raw::Ref site, raw::Ticks time, double value) {
    consumer_.counter(lane_.thread, scale_.since_start(time), names_[site], value);
  }

 private:
  // A fiber's frames hang from the root, which is no call.
  bool is_call(std::uint32_t path) const {
    return lane_.paths[path].kind != raw::SiteKind::root && !lane_.paths[path].is_cold;
  }

  void add_frame(NamedFrame frame) {
    const bool continues = frame.is_part && !frames_.empty() && frames_.back() == frame.function;
    if (!continues) frames_.push_back(frame.function);
  }

  const EventLane& lane_;
  TickScale scale_;
  EventConsumer& consumer_;
  absl::flat_hash_map<raw::Ref, std::string_view> names_;
  std::vector<std::pair<Cost, Opening>> open_;
  std::vector<FunctionId> frames_;
};

class RecordedTrace final : public Trace {
 public:
  RecordedTrace(std::string file, Profile profile, Timeline timeline, BatchSource batches,
                Window window, std::vector<Warning>& warnings)
      : Trace(std::move(file), window),
        whole_(std::move(profile)),
        timeline_(std::move(timeline)),
        scale_(timeline_.start, timeline_.ticks_per_second),
        batches_(std::move(batches)),
        warnings_(warnings) {
    clip(timeline_.spans,
         {std::max(scale_.tick_at(window.from), timeline_.kept_from), scale_.tick_at(window.to)});
  }

  Profile summarize() override {
    Profile profile = without_figures();
    std::vector<RawThread> threads;
    const auto start = [&](const EventLane& lane) {
      return WindowSums(lane, scale_, whole_.clock != Clock::cpu);
    };
    std::vector<ThreadId> owners;
    read(profile.warnings, start, [&](const EventLane& lane, const WindowSums& sums) {
      threads.push_back(sums.result(std::move(profile.threads[lane.thread])));
      owners.push_back(lane.thread);
    });
    std::vector<RawThread*> all(threads.size());
    std::iota(all.begin(), all.end(), threads.data());
    borrow_samples(all);
    for (std::size_t index = 0; index < threads.size(); ++index) {
      profile.threads[owners[index]] = build_thread(std::move(threads[index]));
    }
    return profile;
  }

  void stream(EventConsumer& consumer) override {
    read(
        warnings_, [&](const EventLane& lane) { return EventRelay(lane, scale_, consumer); },
        [](const EventLane&, const EventRelay&) {});
  }

  Timestamp origin() override { return 0; }

 private:
  Profile without_figures() const {
    Profile profile = whole_;
    fit_to_window(profile);
    profile.lines.clear();
    profile.heap.reset();
    std::erase_if(profile.warnings, [&](const Warning& warning) {
      return warning.kind == "unclosed_frame" && window().to < whole_.elapsed;
    });
    for (Thread& thread : profile.threads) {
      // Nothing says when the calls were made that were only counted.
      for (const FunctionCalls& calls : thread.functions) {
        if (calls.untimed > 0) profile.functions[calls.function].counted = false;
      }
      thread.nodes = {};
      thread.functions = {};
      thread.marks = {};
      thread.counters = {};
    }
    return profile;
  }

  template <typename Start, typename Finish>
  void read(std::vector<Warning>& warnings, Start start, Finish finish) {
    using Reader = LaneReader<decltype(start(EventLane{}))>;
    std::vector<Warning> found;
    if (timeline_.kept_from > scale_.tick_at(window().from)) {
      const auto kept_from = static_cast<double>(scale_.since_start(timeline_.kept_from));
      add_warning(found, "earlier_events_gone", 1,
                  fmt::format("The timeline holds only what happened from {} on.",
                              readable_duration(kept_from)));
    }
    std::vector<Reader> readers;
    absl::flat_hash_map<std::uint32_t, std::size_t> reader_of;
    readers.reserve(timeline_.lanes.size());
    for (const EventLane& lane : timeline_.lanes) {
      reader_of[lane.number] = readers.size();
      readers.emplace_back(lane, timeline_.spans, start(lane));
    }
    if (!timeline_.spans.empty()) {
      const raw::Ticks from = timeline_.spans.front().from;
      const TickSpan wanted{from - std::min(from, timeline_.lead_in), timeline_.spans.back().to};
      batches_(wanted, found, [&](const PageBatch& batch) {
        std::span<const raw::EventWord> words = batch.words;
        for (const PageHeader& page : batch.pages) {
          const auto reader = reader_of.find(page.lane);
          if (reader != reader_of.end() && page.start < wanted.to &&
              (page.end == 0 || page.end >= wanted.from) &&
              !readers[reader->second].read(page, words.first(page.words))) {
            add_warning(found, "damaged_events", 1,
                        "Pages of events make no sense, and were skipped from there on.");
          }
          words = words.subspan(page.words);
        }
      });
    }
    for (std::size_t index = 0; index < readers.size(); ++index) {
      finish(timeline_.lanes[index], readers[index].finish());
    }
    add_unseen_warnings(warnings, found);
  }

  Profile whole_;
  Timeline timeline_;
  TickScale scale_;
  BatchSource batches_;
  std::vector<Warning>& warnings_;
};

}  // namespace

std::unique_ptr<Trace> open_recorded_trace(std::string file, Profile profile, Timeline timeline,
                                           BatchSource batches, Window window,
                                           std::vector<Warning>& warnings) {
  return std::make_unique<RecordedTrace>(std::move(file), std::move(profile), std::move(timeline),
                                         std::move(batches), window, warnings);
}

}  // namespace stint
