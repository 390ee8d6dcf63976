// Calls of the allocator, one by one. They are streamed, never held.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "model/cost.h"
#include "model/warnings.h"

namespace stint {

using StackId = std::uint32_t;  // An index into Heap::stacks.
inline constexpr StackId kNoStack = std::numeric_limits<StackId>::max();

// Files store these numbers: add to the end only.
enum class HeapFunction : std::uint8_t {
  malloc,
  free,
  realloc,
  calloc,
  memalign,
  posix_memalign,
  valloc,
  pvalloc,
  aligned_alloc,
  reallocarray,
  operator_new,
  operator_new_array,
  operator_delete,
  operator_delete_array,
  strdup,
  strndup,
};
inline constexpr std::size_t kHeapFunctions = 16;

std::string_view name_of(HeapFunction function);

constexpr bool only_releases(HeapFunction function) {
  return function == HeapFunction::free || function == HeapFunction::operator_delete ||
         function == HeapFunction::operator_delete_array;
}

constexpr bool resizes(HeapFunction function) {
  return function == HeapFunction::realloc || function == HeapFunction::reallocarray;
}

struct HeapEvent {
  enum class Kind : std::uint8_t {
    call,
    // A realloc of `address` has begun, so other threads may be given that address before the
    // call itself is seen.
    resize_begun,
    release_timed,  // Brings the duration of the thread's last call, which was a release.
    thread_ended,
    empty,  // Takes up an index, and means nothing.
  };
  enum class Timing : std::uint8_t { untimed, timed, timed_at_random };

  std::uint64_t address = 0;  // The result, or the block to free.
  std::uint64_t size = 0;     // For calloc, of one element.
  // The old address for realloc, the number of elements for calloc, or the alignment.
  std::uint64_t argument = 0;
  std::uint64_t usable = 0;  // What the allocator set aside; 0 if unknown.
  Cost time = 0;             // Nanoseconds from the start of the recording; 0 if unknown.
  Cost duration = 0;
  StackId stack = kNoStack;
  std::int32_t thread = 0;
  HeapFunction function = HeapFunction::malloc;
  Kind kind = Kind::call;
  Timing timing = Timing::untimed;

  // Whether it has an index. The other kinds only add to a call.
  bool is_record() const { return kind != Kind::resize_begun && kind != Kind::release_timed; }
  std::uint64_t bytes() const { return function == HeapFunction::calloc ? size * argument : size; }
  bool operator==(const HeapEvent&) const = default;
};

// Receives the next events of one of Heap::processes, in the order in which they happened.
using HeapEventSink = std::function<void(std::uint32_t process, std::span<const HeapEvent>)>;

class HeapEventSource {
 public:
  virtual ~HeapEventSource() = default;
  // Returns what was lost to damage.
  virtual std::vector<Warning> read(const HeapEventSink& sink) const = 0;
};

}  // namespace stint
