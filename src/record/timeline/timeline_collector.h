// The collector's part in a timeline. For a whole one it drains the programs' rings as they fill;
// a flight recorder's it leaves alone until they are saved.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <thread>

#include "record/chore.h"
#include "record/session.h"
#include "record/timeline/chunk_spool.h"
#include "store/mapped_image.h"
#include "store/new_images.h"
#include "store/timeline/ring_copy.h"

namespace stint {

class TimelineCollector {
 public:
  // All events up to one moment.
  struct Capture {
    raw::Ticks time = 0;
    raw::Ticks lead_in = 0;
    ChunkSpool::Extent spooled;
    RingCopy rings;
  };

  // Drained events wait in `spool_folder`.
  TimelineCollector(Session& session, const std::filesystem::path& spool_folder);

  Capture capture();
  // `timeline` and `pid` are those of a profile that was read after the capture.
  void write(const Capture& capture, Timeline timeline, std::optional<int> pid,
             ChunkWriter& chunks);

  // Makes room on the disk by dropping all events. Returns how many words they were.
  std::uint64_t give_up(Capture& capture);

 private:
  struct Ring {
    explicit Ring(const std::filesystem::path& path) : image(path) {}
    void find_pages();

    MappedImage image;
    raw::EventRing* pages = nullptr;
    std::size_t capacity = 0;
  };

  void drain_until(const std::stop_token& stop);
  void find_rings();
  bool drain(Ring& ring);

  Session& session_;
  std::mutex mutex_;  // Keeps pages from moving between a ring and the spool during a capture.
  Chore search_{10, {}, std::chrono::milliseconds(50)};
  RunningImages<Ring> rings_{session_.folder()};
  std::uint32_t known_rings_ = 0;
  PageBatch batch_;
  std::string payload_;
  ChunkPacker packer_;
  std::optional<ChunkSpool> spool_;
  std::jthread drainer_;
};

}  // namespace stint
