// Runs call frame instructions (DWARF 5, section 6.4), keeping track of the CFA, fp and
// the return address alone.
#pragma once

#include <cstdint>

#include "unwind/cursor.h"
#include "unwind/rule.h"

namespace stint::unwind {

struct FrameProgram {
  Cursor common;  // The instructions of the CIE.
  Cursor own;     // Those of the FDE.
  std::uint64_t code_alignment = 0;
  std::int64_t data_alignment = 0;
  std::uintptr_t function_start = 0;
  bool is_signal_frame = false;
};

Rule rule_at(const FrameProgram& program, std::uintptr_t pc);

}  // namespace stint::unwind
