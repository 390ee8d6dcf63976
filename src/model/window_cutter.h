#pragma once

#include <vector>

#include "model/events.h"
#include "model/held_call.h"

namespace stint {

// Passes on the events inside a window, and cuts the calls that cross its edges.
class WindowCutter final : public EventConsumer {
 public:
  WindowCutter(Window window, EventConsumer& next) : window_(window), next_(next) {}

  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) override;
  void leave(ThreadId thread, Cost time, FunctionId function, Cost start, Ending ending) override;
  void mark(ThreadId thread, Cost time, std::string_view name) override;
  void counter(ThreadId thread, Cost time, std::string_view name, double value) override;

 private:
  std::vector<HeldCall>& early_calls(ThreadId thread);
  bool admit(ThreadId thread, Cost time);

  Window window_;
  EventConsumer& next_;
  // For each thread, the calls entered before the window, until they prove to reach into it.
  std::vector<std::vector<HeldCall>> early_;
};

}  // namespace stint
