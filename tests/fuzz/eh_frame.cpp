// The input is a module's unwind tables, starting with .eh_frame_hdr.
#include "unwind/eh_frame.h"

#include <cstddef>
#include <cstdlib>
#include <initializer_list>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::uintptr_t kHeader = 0x10000;
  const stint::unwind::Tables tables{data, data, data + size,
                                     kHeader - reinterpret_cast<std::uintptr_t>(data)};
  for (const std::uintptr_t pc : {kHeader - 0xfe0, kHeader - 1, kHeader, kHeader + 0x4b}) {
    const auto frame = find_frame(tables, pc);
    const bool covers = pc - frame.function_start < frame.function_size;
    if (!covers && (frame.function_size != 0 || frame.rule != stint::unwind::Rule{})) std::abort();
  }
  return 0;
}
