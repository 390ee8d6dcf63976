#include "model/trace.h"

#include <algorithm>
#include <utility>

#include "model/aggregator.h"
#include "model/window_cutter.h"
#include "support/error.h"

namespace stint {

ImportedTrace::ImportedTrace(std::string file, std::unique_ptr<EventSource> source, Window window)
    : Trace(window),
      file_(std::move(file)),
      source_(std::move(source)),
      origin_(source_->origin()) {}

Profile ImportedTrace::summarize() {
  Aggregator sums;
  // Sums do not depend on the origin, so without a window this one reading also finds it.
  if (window() != Window{}) origin();
  Profile profile = read(sums);
  std::move(sums).move_into(profile.threads);

  const auto inside = [&](Cost time) { return std::clamp(time, window().from, window().to); };
  if (window().from > profile.elapsed) {
    throw Error("{}: --from is past the last event, which is {} {} from the start", file_,
                profile.elapsed, profile.unit == Unit::ns ? "ns" : "ticks");
  }
  profile.elapsed = inside(profile.elapsed) - window().from;
  if (origin_) profile.origin = *origin_ + window().from;
  Cost sum = 0;
  for (Thread& thread : profile.threads) {
    thread.start = inside(thread.start);
    thread.end = inside(thread.end);
    if (__builtin_add_overflow(sum, thread.end - thread.start, &sum)) {
      throw Error("{}: the threads' times add up to more than 63 bits hold", file_);
    }
  }
  return profile;
}

void ImportedTrace::stream(EventConsumer& consumer) {
  origin();
  read(consumer);
}

Timestamp ImportedTrace::origin() {
  if (!origin_) {
    EventConsumer nobody;
    Builder builder(file_, nobody, origin_);
    source_->read(builder);
    builder.finish();
    origin_ = builder.earliest();
  }
  return origin_.value_or(0);
}

Profile ImportedTrace::read(EventConsumer& consumer) {
  WindowCutter cutter(window(), consumer);
  Builder builder(file_, window() == Window{} ? consumer : cutter, origin_);
  source_->read(builder);
  builder.finish();
  if (!origin_) origin_ = builder.earliest();
  return std::move(builder.profile());
}

}  // namespace stint
