#include "import/folded.h"

#include "fuzz/imported.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return stint::fuzz_importer(data, size, [](stint::ByteStream& bytes) {
    if (is_folded(bytes)) check_tree(read_folded(bytes, stint::FoldedWeight::detect));
  });
}
