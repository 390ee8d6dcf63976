#include "model/trace.h"

#include <algorithm>
#include <utility>

#include "model/aggregator.h"
#include "model/window_cutter.h"
#include "support/error.h"

namespace stint {

void Trace::fit_to_window(Profile& profile) const {
  if (window_.from > profile.elapsed) {
    throw Error("{}: --from is past the last event, which is {} {} from the start", file_,
                profile.elapsed, profile.unit == Unit::ns ? "ns" : "ticks");
  }
  const auto inside = [&](Cost time) { return std::clamp(time, window_.from, window_.to); };
  profile.elapsed = inside(profile.elapsed) - window_.from;
  for (Thread& thread : profile.threads) {
    thread.start = inside(thread.start);
    thread.end = inside(thread.end);
  }
}

ImportedTrace::ImportedTrace(std::string file, std::unique_ptr<EventSource> source, Window window)
    : Trace(std::move(file), window), source_(std::move(source)), origin_(source_->origin()) {}

Profile ImportedTrace::summarize() {
  Aggregator sums;
  // Sums do not depend on the origin, so without a window this one reading also finds it.
  if (window() != Window{}) origin();
  Profile profile = read(sums);
  std::move(sums).move_into(profile.threads);

  fit_to_window(profile);
  if (origin_) profile.origin = *origin_ + window().from;
  Cost sum = 0;
  for (Thread& thread : profile.threads) {
    if (__builtin_add_overflow(sum, thread.end - thread.start, &sum)) {
      throw Error("{}: the threads' times add up to more than 63 bits hold", file());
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
    Builder builder(file(), nobody, origin_);
    source_->read(builder);
    builder.finish();
    origin_ = builder.earliest();
  }
  return origin_.value_or(0);
}

Profile ImportedTrace::read(EventConsumer& consumer) {
  WindowCutter cutter(window(), consumer);
  Builder builder(file(), window() == Window{} ? consumer : cutter, origin_);
  source_->read(builder);
  builder.finish();
  if (!origin_) origin_ = builder.earliest();
  return std::move(builder.profile());
}

}  // namespace stint
