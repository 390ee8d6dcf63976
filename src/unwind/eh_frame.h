// Looks up a module's unwind tables. Safe in signal handlers and hooks: it calls nothing, takes no
// lock and needs little stack.
#pragma once

#include <cstdint>

#include "unwind/rule.h"

namespace stint::unwind {

struct Tables {
  const std::uint8_t* header = nullptr;  // .eh_frame_hdr, or null if there is none.
  // Readable memory around both the header and .eh_frame. Nothing outside it is touched.
  const std::uint8_t* begin = nullptr;
  const std::uint8_t* end = nullptr;
  std::uintptr_t bias = 0;  // An address in the program minus its address here; 0 in process.
};

struct Frame {
  std::uintptr_t function_start = 0;
  std::uint32_t function_size = 0;  // 0 if no entry covers the pc.
  Rule rule;
};

// For a return address, pass the address before it: a call can be its function's last instruction.
Frame find_frame(const Tables& tables, std::uintptr_t pc);

}  // namespace stint::unwind
