// Compressed events on their way to a file. A thread of its own writes them, so that a slow disk
// never holds up the draining of the rings, and through that the program.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "store/chunks.h"
#include "support/temporary_file.h"

namespace stint {

class ChunkSpool {
 public:
  // What has been added up to some moment.
  struct Extent {
    std::size_t chunks = 0;
    std::uint64_t lost_words = 0;
  };

  explicit ChunkSpool(const std::filesystem::path& folder);

  // Drops the chunk if the disk is full or too far behind.
  void add(int pid, const Chunk& chunk, std::size_t words);
  // Waits until all that was added is on disk or lost.
  Extent extent();
  void copy(Extent extent, std::optional<int> pid, ChunkWriter& chunks);

  // Frees the disk for good. Returns how many words were on it.
  std::uint64_t give_up();

 private:
  struct Entry {
    int pid;
    TimeSpan times;
    std::uint64_t checksum;
    std::size_t words;
    std::size_t bytes;
    std::uint64_t offset = 0;
  };

  void write_until(const std::stop_token& stop);
  bool store(Entry& entry, std::string_view bytes);

  std::filesystem::path folder_;
  TemporaryFile file_;
  std::atomic<bool> is_full_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::pair<Entry, std::string>> queue_;
  std::size_t queued_bytes_ = 0;
  std::uint64_t added_ = 0;
  std::uint64_t settled_ = 0;
  std::vector<Entry> stored_;
  std::uint64_t lost_words_ = 0;
  std::jthread writer_;
};

}  // namespace stint
