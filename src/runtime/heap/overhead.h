#pragma once

#include <optional>

#include "runtime/frames.h"

namespace stint::runtime {

// Keeps the heap recorder's slow work out of the time of the function that allocates.
class Overhead {
 public:
  Overhead() : thread_(current_thread()) {
    if (thread_.busy != 0) return;
    busy_.emplace(thread_, address_of(this));
    advance(thread_, now());
  }
  Overhead(const Overhead&) = delete;
  Overhead& operator=(const Overhead&) = delete;
  ~Overhead() {
    if (busy_) skip_overhead(thread_);
  }

 private:
  Thread& thread_;
  std::optional<Busy> busy_;
};

}  // namespace stint::runtime
