// The input is read as a file, and again as payloads in sound chunks, which random changes to a
// file never reach past its checksums. There, each payload follows a byte of kind and one of size.
#include "store/profile_file.h"

#include <unistd.h>

#include "store/chunks.h"
#include "support/mapped_file.h"

namespace stint {
namespace {

void read_and_check(std::string_view bytes) {
  Profile profile;
  try {
    profile = read_profile(bytes, "input");
  } catch (const Error&) {
    return;
  }
  const auto check = [](bool holds) { holds ? void() : std::abort(); };
  for (const Thread& thread : profile.threads) {
    check(profile.processes.at(thread.process).run < profile.runs);
    for (NodeId id = 0; id < thread.nodes.size(); ++id) {
      check(thread.nodes[id].function < profile.functions.size());
      check(thread.nodes[id].parent < id || thread.nodes[id].parent == kNoParent);
    }
  }
}

void read_as_payloads(std::string_view input) {
  static const std::string path = fmt::format("/dev/shm/stint-fuzz-{}", getpid());
  OutputFile out(path);
  ChunkWriter chunks(out);
  while (input.size() >= 2) {
    const std::string_view payload = input.substr(2, static_cast<unsigned char>(input[1]));
    chunks.write(static_cast<ChunkKind>(input[0] & 31), payload);
    input.remove_prefix(2 + payload.size());
  }
  out.commit();
  const MappedFile file(path);
  unlink(path.c_str());
  read_and_check(file.bytes());
}

}  // namespace
}  // namespace stint

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  stint::read_and_check(input);
  stint::read_as_payloads(input);
  return 0;
}
