// Events are streamed to consumers, and never held in the model.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <variant>

#include "model/cost.h"
#include "model/function.h"

namespace stint {

using ThreadId = std::uint32_t;  // An index into Profile::threads.

enum class WaitKind : std::uint8_t;

// What one call carries beside its name, such as a request id. A text lasts only for the event.
using Detail = std::variant<std::monostate, std::int64_t, std::string_view>;

enum class Ending : std::uint8_t {
  returned,
  unfinished,  // Still open when its thread's events ended.
  cut,         // Part of it lies outside the window.
};

// A span of time from the start of the recording: `from` is inside it, and `to` is not.
struct Window {
  Cost from = 0;
  Cost to = std::numeric_limits<Cost>::max();
  bool operator==(const Window&) const = default;
};

// Receives repaired events. On each thread, time never decreases and every enter gets its leave,
// innermost first. Threads come in any interleaving. Times count from the start of the recording.
class EventConsumer {
 public:
  virtual ~EventConsumer() = default;
  virtual void enter(ThreadId /*thread*/, Cost /*time*/, FunctionId /*function*/,
                     const Detail& /*detail*/) {}
  virtual void leave(ThreadId /*thread*/, Cost /*time*/, FunctionId /*function*/, Cost /*start*/,
                     Ending /*ending*/) {}
  virtual void mark(ThreadId /*thread*/, Cost /*time*/, std::string_view /*name*/) {}
  virtual void counter(ThreadId /*thread*/, Cost /*time*/, std::string_view /*name*/,
                       double /*value*/) {}
  // Only recordings have these. `untimed` are the frames that were seen below the innermost call,
  // outermost first. A wait comes at its start, and no other event of its thread lies within it.
  virtual void wait(ThreadId /*thread*/, Cost /*time*/, Cost /*duration*/, WaitKind /*kind*/,
                    std::span<const FunctionId> /*untimed*/) {}
  virtual void sample(ThreadId /*thread*/, Cost /*time*/, Cost /*weight*/,
                      std::span<const FunctionId> /*untimed*/) {}
};

}  // namespace stint
