#include "import/chattymalloc.h"

#include "analysis/heap/checks.h"
#include "fuzz/imported.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return stint::fuzz_importer(data, size, [size](stint::ByteStream& bytes) {
    if (!is_chattymalloc(bytes)) return;
    stint::Profile profile = read_chattymalloc(bytes, stint::ChattyLayout::detect, true);
    const stint::HeapAmounts& total = profile.heap->total;
    if (total.unfreed_blocks + total.temporaries > total.allocations) std::abort();
    const stint::HeapChecks checks{
        .alignment = 16, .overlap = true, .header = size % 32, .cache_lines = true};
    check_addresses(*profile.heap, checks, profile.warnings);
  });
}
