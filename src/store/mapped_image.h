#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "format/raw.h"
#include "store/growing_image.h"

namespace stint {

// The raw file of a running image, mapped so that its threads can be watched and sent requests.
// What it gives lasts until the next update.
class MappedImage {
 public:
  explicit MappedImage(std::filesystem::path path) : path_(std::move(path)) {}

  // Takes in what the runtime has added. Returns false until it has written the header.
  bool update();

  const std::filesystem::path& path() const { return path_; }
  const raw::Image& header() const { return *file_->at<raw::Image>(0); }
  std::size_t threads() const { return thread_blocks_.size(); }
  raw::Ref thread_ref(std::size_t index) const {
    return block_at(thread_blocks_[index]).first_record;
  }
  raw::Thread& thread(std::size_t index) const {
    return *reinterpret_cast<raw::Thread*>(&block_at(thread_blocks_[index]) + 1);
  }

  // The block with its EventRing; empty until it has one.
  std::span<std::byte> event_block() const {
    if (event_block_ == 0) return {};
    raw::Block& block = block_at(event_block_);
    return {reinterpret_cast<std::byte*>(&block + 1), block.bytes};
  }

 private:
  raw::Block& block_at(std::size_t offset) const { return *file_->at<raw::Block>(offset); }

  std::filesystem::path path_;
  mutable std::optional<GrowingImage> file_;
  std::size_t next_block_ = raw::kHeaderBytes;
  std::vector<std::size_t> thread_blocks_;
  std::size_t event_block_ = 0;
};

}  // namespace stint
