#include "record/timeline/options.h"

#include <sys/resource.h>

#include <algorithm>

#include "format/clock.h"
#include "format/events.h"

namespace stint {
namespace {

// Enough to ride out a collector that is kept off the processor for a tenth of a second.
constexpr std::uint64_t kStreamingBytes = std::uint64_t{32} << 20;
constexpr std::uint64_t kUsualFlightBytes = std::uint64_t{64} << 20;
constexpr std::uint64_t kLargestRingBytes = std::uint64_t{8} << 30;
constexpr std::uint64_t kFewestRingPages = 4;
// Each thread holds one page beside those that the ring keeps.
constexpr std::uint64_t kPagesForThreads = 8192;

std::uint64_t process_limit(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

void describe_timeline(const TimelineOptions& options, const std::filesystem::path& folder,
                       raw::Session& header) {
  const auto ticks = [&](std::chrono::nanoseconds time) {
    return raw::ticks_from_ns(time.count(), header.ticks_per_second);
  };
  header.control.is_paused = options.starts_paused;
  header.timeline = options.mode;
  if (options.mode == raw::TimelineMode::off) return;
  header.kept_ticks = ticks(options.kept_time);
  if (options.is_watched) header.slow_call = std::max<raw::Ticks>(ticks(options.slow_call), 1);

  std::uint64_t bytes = options.kept_bytes != 0 ? options.kept_bytes : kUsualFlightBytes;
  if (options.mode == raw::TimelineMode::whole) bytes = kStreamingBytes;
  // The call trees share this room, and matter more.
  const std::uint64_t room =
      std::min({std::filesystem::space(folder).available / 2, process_limit(RLIMIT_FSIZE) / 4,
                process_limit(RLIMIT_AS) / raw::kAddressSpacePerRingByte, kLargestRingBytes});
  const std::uint64_t wanted = std::max(bytes / sizeof(raw::EventPage), kFewestRingPages);
  header.most_pages = std::min(room / sizeof(raw::EventPage), wanted + kPagesForThreads);
  header.ring_pages = std::min(wanted, header.most_pages);
}

}  // namespace stint
