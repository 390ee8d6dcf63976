#include "import/call_trace.h"

#include "fuzz/imported.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return stint::fuzz_importer(data, size, [](stint::ByteStream& bytes) {
    if (is_call_trace(bytes)) check_events(open_call_trace(bytes));
  });
}
