// What the importers' fuzz targets share.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "import/byte_stream.h"
#include "model/trace.h"
#include "support/error.h"
#include "unit/event_log.h"

namespace stint {

// Gives `import` the input as a file. It may refuse it with an Error, and with nothing else.
template <typename Import>
int fuzz_importer(const std::uint8_t* data, std::size_t size, Import import) {
  const Descriptor file(memfd_create("input", 0));
  if (write(file.get(), data, size) != static_cast<ssize_t>(size)) std::abort();
  try {
    ByteStream bytes(fmt::format("/proc/self/fd/{}", file.get()));
    import(bytes);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

inline void check_tree(const Profile& profile) {
  for (const Thread& thread : profile.threads) {
    for (NodeId id = 0; id < thread.nodes.size(); ++id) {
      const Node& node = thread.nodes[id];
      const bool placed = node.parent == kNoParent || node.parent < id;
      if (!placed || node.self < 0 || node.function >= profile.functions.size()) std::abort();
    }
  }
}

inline void check_events(std::unique_ptr<EventSource> source) {
  ImportedTrace trace("input", std::move(source));
  const Profile profile = trace.summarize();
  check_tree(profile);
  // The second reading splits the file at other places. It also counts from the earliest event and
  // not the first, which moves the limit of times that are centuries apart.
  const Profile again = trace.summarize();
  const auto in_range = [](const Profile& read) {
    return std::ranges::count(read.warnings, "bad_time", &Warning::kind) == 0;
  };
  if (in_range(profile) && in_range(again) && again.threads != profile.threads) std::abort();
  EventLog log(profile);
  trace.stream(log);
  log.finish();
}

}  // namespace stint
