#pragma once

#include <memory>
#include <optional>
#include <string>

#include "model/builder.h"
#include "model/events.h"
#include "model/profile.h"

namespace stint {

// An input with events, seen through a window: their sums, and the events again on request.
class Trace {
 public:
  // `file` names the input in errors.
  Trace(std::string file, std::unique_ptr<EventSource> source, Window window = {});

  // Reads the events and sums them.
  Profile summarize();
  // Reads the events again. Their functions and threads are those of summarize().
  void stream(EventConsumer& consumer);

  // The input's own timestamp of time 0.
  Timestamp origin();
  Window window() const { return window_; }

 private:
  Profile read(EventConsumer& consumer);

  std::string file_;
  std::unique_ptr<EventSource> source_;
  Window window_;
  std::optional<Timestamp> origin_;
};

}  // namespace stint
