#include "store/mapped_image.h"

#include "store/raw_image.h"
#include "support/error.h"

namespace stint {

bool MappedImage::update() try {
  if (!file_) {
    // Touching a page that the runtime has not yet reserved could raise SIGBUS.
    if (read_image_header(path_).magic != raw::kImageMagic) return false;
    file_.emplace(path_, true);
  }
  while (const raw::Block* found = file_->at<raw::Block>(next_block_)) {
    const raw::Block block = *found;
    const std::size_t end = next_block_ + sizeof block + block.bytes;
    if (end <= next_block_ || file_->at<char>(end - 1) == nullptr) break;
    if (block.kind == raw::BlockKind::thread && block.bytes >= sizeof(raw::Thread)) {
      thread_blocks_.push_back(next_block_);
    }
    if (block.kind == raw::BlockKind::events) event_block_ = next_block_;
    next_block_ = end;
  }
  return true;
} catch (const Error&) {
  return file_.has_value();  // It has gone, or there is no room to map more of it.
}

}  // namespace stint
