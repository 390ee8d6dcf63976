#include "model/window_cutter.h"

#include <algorithm>

namespace stint {

void WindowCutter::enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) {
  if (time < window_.from) {
    early_calls(thread).emplace_back(function, detail);
  } else if (admit(thread, time)) {
    next_.enter(thread, time, function, detail);
  }
}

void WindowCutter::leave(ThreadId thread, Cost time, FunctionId function, Cost start,
                         Ending ending) {
  if (start >= window_.to) return;
  if (std::vector<HeldCall>& early = early_calls(thread); !early.empty() && time <= window_.from) {
    early.pop_back();
    return;
  }
  admit(thread, time);
  const bool whole = start >= window_.from && time <= window_.to;
  next_.leave(thread, std::min(time, window_.to), function, std::max(start, window_.from),
              whole ? ending : Ending::cut);
}

void WindowCutter::mark(ThreadId thread, Cost time, std::string_view name) {
  if (admit(thread, time)) next_.mark(thread, time, name);
}

void WindowCutter::counter(ThreadId thread, Cost time, std::string_view name, double value) {
  if (admit(thread, time)) next_.counter(thread, time, name, value);
}

std::vector<HeldCall>& WindowCutter::early_calls(ThreadId thread) {
  if (thread >= early_.size()) early_.resize(thread + 1);
  return early_[thread];
}

// Whether an event at this time is inside. Enters the calls that were open when the window began.
bool WindowCutter::admit(ThreadId thread, Cost time) {
  if (time < window_.from) return false;
  std::vector<HeldCall>& early = early_calls(thread);
  for (const HeldCall& call : early) {
    next_.enter(thread, window_.from, call.function(), call.detail());
  }
  early.clear();
  return time < window_.to;
}

}  // namespace stint
