#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include "format/raw.h"

namespace stint {

// The raw file of a running image, mapped so that its threads can be watched and sent requests.
class MappedImage {
 public:
  explicit MappedImage(std::filesystem::path path) : path_(std::move(path)) {}
  MappedImage(const MappedImage&) = delete;
  MappedImage& operator=(const MappedImage&) = delete;
  ~MappedImage();

  // Takes in what the runtime has added. Returns false until it has written the header.
  bool update();

  const std::filesystem::path& path() const { return path_; }
  const raw::Image& header() const { return *reinterpret_cast<const raw::Image*>(bytes_); }
  std::size_t threads() const { return thread_blocks_.size(); }
  raw::Ref thread_ref(std::size_t index) const {
    return block_at(thread_blocks_[index]).first_record;
  }
  // Lasts until the next update.
  raw::Thread& thread(std::size_t index) const {
    return *reinterpret_cast<raw::Thread*>(&block_at(thread_blocks_[index]) + 1);
  }

  // The block with its EventRing; empty until it has one. Lasts until the next update.
  std::span<std::byte> event_block() const {
    if (event_block_ == 0) return {};
    return {bytes_ + event_block_ + sizeof(raw::Block), block_at(event_block_).bytes};
  }

 private:
  raw::Block& block_at(std::size_t offset) const {
    return *reinterpret_cast<raw::Block*>(bytes_ + offset);
  }
  bool map();

  std::filesystem::path path_;
  std::byte* bytes_ = nullptr;
  std::size_t mapped_bytes_ = 0;
  std::size_t file_bytes_ = 0;
  std::size_t next_block_ = raw::kHeaderBytes;
  std::vector<std::size_t> thread_blocks_;
  std::size_t event_block_ = 0;
};

// Reads a field that the program may be writing.
template <typename Field>
Field current_value(const Field& field) {
  return __atomic_load_n(&field, __ATOMIC_ACQUIRE);
}

}  // namespace stint
