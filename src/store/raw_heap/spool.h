#pragma once

#include <functional>
#include <span>
#include <vector>

#include "store/heap_chunks.h"
#include "support/temporary_file.h"

namespace stint {

// Keeps one process's events, compressed on disk, until their stacks have names.
class HeapSpool {
 public:
  // Several spools can share `file`.
  explicit HeapSpool(TemporaryFile& file) : file_(file) {}

  void add(std::span<const HeapEvent> events);
  void flush();
  // Of what has been flushed.
  void read(const std::function<void(std::span<HeapEvent>)>& sink) const;

 private:
  // A release's duration comes a little after it, and must find it still in the batch.
  static constexpr std::size_t kHeldBack = 1024;

  struct Piece {
    std::uint64_t offset;
    std::size_t stored_bytes;
    std::size_t bytes;
  };

  void spill(std::size_t held_back);

  TemporaryFile& file_;
  HeapEventBatch batch_;
  std::vector<Piece> pieces_;
};

}  // namespace stint
