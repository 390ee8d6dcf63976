#include "store/timeline/ring_copy.h"

#include <algorithm>

#include "store/raw_image.h"

namespace stint {
namespace {

void copy_ring(const RawImage& image, DrainedPages drained, RingCopy& copy) {
  const std::string_view block = image.block(raw::BlockKind::events);
  if (block.size() < sizeof(raw::EventRing) ||
      reinterpret_cast<std::uintptr_t>(block.data()) % alignof(raw::EventRing) != 0) {
    return;
  }
  const auto& ring = *reinterpret_cast<const raw::EventRing*>(block.data());
  const std::size_t count =
      std::min<std::size_t>(__atomic_load_n(&ring.pages, __ATOMIC_ACQUIRE),
                            (block.size() - sizeof ring) / sizeof(raw::EventPage));
  std::vector<RingPage> pages;
  for (std::size_t index = 0; index < count; ++index) {
    const raw::EventPage& page = ring.page(index);
    const std::uint64_t id = __atomic_load_n(&page.id, __ATOMIC_ACQUIRE);
    if (id != 0 && (drained == DrainedPages::copied || page.is_drained == 0)) {
      pages.push_back({&page, id});
    }
  }
  // Copying the oldest first keeps ahead of the threads that overwrite them.
  order_for_batches(pages);
  raw::Ticks overwritten_until = __atomic_load_n(&ring.overwritten_until, __ATOMIC_ACQUIRE);
  for (std::size_t index = 0; index < pages.size(); ++index) {
    if (index % PageBatch::kMostPages == 0) copy.batches.push_back({image.header().pid, {}});
    PageBatch& batch = copy.batches.back().events;
    const std::size_t before = batch.pages.size();
    batch.add(*pages[index].page, pages[index].id);
    if (batch.pages.size() == before) {
      overwritten_until = __atomic_load_n(&ring.overwritten_until, __ATOMIC_ACQUIRE);
    }
  }
  if (drained == DrainedPages::copied) {
    copy.overwritten_until = std::max(copy.overwritten_until, overwritten_until);
  }
}

}  // namespace

void RingCopy::describe(Timeline& timeline) const {
  timeline.kept_from = std::max(timeline.kept_from, overwritten_until);
  for (const Batch& batch : batches) {
    timeline.lead_in = std::max(timeline.lead_in, batch.events.lead_in);
  }
}

void RingCopy::write(const Timeline& timeline, std::optional<int> pid, ChunkWriter& chunks) const {
  std::string payload;
  for (const auto& [owner, batch] : batches) {
    if ((pid && owner != *pid) ||
        static_cast<raw::Ticks>(batch.times().last) < timeline.kept_from) {
      continue;
    }
    pack(batch, payload);
    chunks.write(ChunkKind::events, payload, batch.times());
  }
}

RingCopy copy_rings(const std::filesystem::path& folder, DrainedPages drained) {
  RingCopy copy;
  for (const std::filesystem::path& path : image_files(folder)) {
    copy_ring(RawImage(path), drained, copy);
  }
  return copy;
}

}  // namespace stint
