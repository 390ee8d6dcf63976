#include "import/chrome.h"

#include "fuzz/imported.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return stint::fuzz_importer(data, size, [](stint::ByteStream& bytes) {
    if (!is_chrome_json(bytes)) return;
    auto content = read_chrome_json(bytes, true);
    if (const auto* profile = std::get_if<stint::Profile>(&content)) {
      check_tree(*profile);
    } else {
      check_events(std::get<1>(std::move(content)));
    }
  });
}
