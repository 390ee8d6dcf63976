#include "store/raw_heap/checkpoint.h"

#include "store/heap_schema.h"
#include "support/mapped_file.h"

namespace stint {

template <>
struct Schema<RawHeapFrame> {
  static void columns(auto column) {
    column(1, &RawHeapFrame::scope_name);
    column(2, Delta{Within{&RawHeapFrame::code, &raw::HeapLogFrame::owner}});
    column(3, Within{&RawHeapFrame::code, &raw::HeapLogFrame::address});
  }
};

template <>
struct Schema<RawHeap> {
  static void fields(auto field) {
    field(1, &RawHeap::heap);
    field(2, Within{&RawHeap::heap, &Heap::sites});
    field(3, &RawHeap::stacks);
    field(4, &RawHeap::allocator);
    field(5, &RawHeap::warnings);
    field(6, &RawHeap::is_blind);
    field(7, &RawHeap::frames);
  }
};

namespace {

// In a folder of their own, which spares those who search for images.
std::filesystem::path checkpoint_path(const std::filesystem::path& image) {
  return image.parent_path() / "heaps" / image.stem();
}

RawHeap decode_checkpoint(std::string_view payload) {
  auto raw = decode<RawHeap>(payload);
  check_heap_summary(raw.heap);
  require(raw.heap.processes.size() == 1, "the heap is not that of one process");
  for (std::size_t index = 0; index < raw.stacks.size(); ++index) {
    const HeapStack& stack = raw.stacks[index];
    require(stack.frame < raw.frames.size() && (stack.parent < index || stack.parent == kNoStack),
            "the heap's stacks do not fit together");
  }
  return raw;
}

}  // namespace

void write_heap_checkpoint(const std::filesystem::path& image, const RawHeap& heap) {
  const std::filesystem::path path = checkpoint_path(image);
  std::error_code reported_below;
  std::filesystem::create_directory(path.parent_path(), reported_below);
  OutputFile file(path);
  ChunkWriter(file).write(ChunkKind::heap, encode(heap));
  file.commit();
}

std::optional<RawHeap> read_heap_checkpoint(const std::filesystem::path& image) try {
  const std::string path = checkpoint_path(image);
  const MappedFile file(path);
  std::optional<RawHeap> heap;
  ChunkReader(file.bytes(), path).read_all(ChunkKind::heap, [&](std::string_view payload) {
    heap = decode_checkpoint(payload);
  });
  return heap;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace stint
