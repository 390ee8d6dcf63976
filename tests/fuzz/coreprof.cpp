#include "import/coreprof.h"

#include "fuzz/imported.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return stint::fuzz_importer(data, size, [](stint::ByteStream& bytes) {
    if (is_coreprof(bytes)) check_events(open_coreprof(bytes, {}));
  });
}
