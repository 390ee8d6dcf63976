#include "store/heap_chunks.h"

#include <algorithm>

#include "model/heap_merger.h"
#include "store/heap_schema.h"

namespace stint {
namespace {

// Damage costs whole chunks, so they stay small.
constexpr std::size_t kHeapFramesPerChunk = 1024;
constexpr std::size_t kHeapRowsPerChunk = 32768;

template <typename Row>
struct HeapRows {
  std::uint64_t first = 0;
  std::vector<Row> rows;
};

}  // namespace

template <typename Row>
struct Schema<HeapRows<Row>> {
  static void fields(auto field) {
    field(1, &HeapRows<Row>::first);
    field(2, &HeapRows<Row>::rows);
  }
};

namespace {

template <typename Row>
void write_heap_rows(const std::vector<Row>& rows, std::size_t per_chunk, ChunkKind kind,
                     ChunkWriter& chunks) {
  for (std::size_t first = 0; first < rows.size(); first += per_chunk) {
    const Row* begin = &rows[first];
    const Row* end = begin + std::min(per_chunk, rows.size() - first);
    chunks.write(kind, encode(HeapRows<Row>{first, {begin, end}}));
  }
}

// Keeps the rows up to the first that is lost or not `is_sound(row, index)`.
template <typename Row, typename IsSound>
std::vector<Row> read_heap_rows(ChunkReader& chunks, ChunkKind kind, IsSound is_sound) {
  std::vector<Row> all;
  chunks.read_all(kind, [&](std::string_view payload) {
    auto some = decode<HeapRows<Row>>(payload);
    for (Row& row : some.rows) {
      if (some.first++ != all.size() || !is_sound(row, all.size()))
        return require(!chunks.damage().empty(), "the heap's stacks do not fit together");
      all.push_back(std::move(row));
    }
  });
  return all;
}

StackId stack_if_known(StackId stack, std::size_t stacks) {
  return stack < stacks ? stack : kNoStack;
}

void read_heap_sites(ChunkReader& chunks, Heap& heap) {
  HeapSite stackless;
  chunks.read_all(ChunkKind::heap_sites, [&](std::string_view payload) {
    for (const HeapSite& site : decode<HeapRows<HeapSite>>(payload).rows) {
      if (site.stack < heap.stacks.size()) {
        heap.sites.push_back(site);
      } else {
        stackless += site;
      }
    }
  });
  if (stackless.amounts.allocations != 0) heap.sites.push_back(stackless);
}

class StoredHeapEvents : public HeapEventSource {
 public:
  StoredHeapEvents(const Heap& heap, std::string_view bytes, std::string path,
                   std::shared_ptr<const void> owner)
      : bytes_(bytes),
        path_(std::move(path)),
        owner_(std::move(owner)),
        stacks_(heap.stacks.size()),
        processes_(heap.processes.size()) {}

  std::vector<Warning> read(const HeapEventSink& sink) const override {
    ChunkReader chunks(bytes_, path_);
    chunks.read_all(ChunkKind::heap_events, [&](std::string_view payload) {
      HeapEventBatch batch = decode_heap_events(payload);
      require(batch.process < processes_, "heap events have no process");
      for (HeapEvent& event : batch.events) event.stack = stack_if_known(event.stack, stacks_);
      sink(batch.process, batch.events);
    });
    return chunks.damage();
  }

 private:
  std::string_view bytes_;
  std::string path_;
  std::shared_ptr<const void> owner_;
  std::size_t stacks_;
  std::size_t processes_;
};

}  // namespace

void check_heap_summary(const Heap& heap) {
  constexpr std::size_t kSizeClasses = 61;
  constexpr Cost kLongest = std::numeric_limits<Cost>::max() / kHeapFunctions;
  require(heap.history.sizes.size() <= kTopSizes, "the heap's history has too many sizes");
  for (const HeapCalls& calls : heap.calls) {
    require(calls.latencies.size() <= kSizeClasses && calls.time >= 0 && calls.time <= kLongest &&
                std::ranges::is_sorted(calls.sizes, {}, &SizeCount::size),
            "the figures of an allocator function are impossible");
  }
  for (const HeapFinding& finding : heap.findings) {
    require(finding.kind <= HeapFinding::Kind::shared_cache_line && !finding.threads.empty(),
            "a misuse of the heap is of no known kind");
  }
}

std::string encode_heap_events(const HeapEventBatch& batch) { return encode(batch); }

HeapEventBatch decode_heap_events(std::string_view payload) {
  auto batch = decode<HeapEventBatch>(payload);
  const auto is_known = [](const HeapEvent& event) {
    return static_cast<std::size_t>(event.function) < kHeapFunctions &&
           event.kind <= HeapEvent::Kind::empty && event.duration >= 0 && event.time >= 0;
  };
  require(std::ranges::all_of(batch.events, is_known), "a heap event is of no known kind");
  return batch;
}

void write_heap(const Heap& heap, ChunkWriter& chunks) {
  chunks.write(ChunkKind::heap, encode(heap));
  write_heap_rows(heap.frames, kHeapFramesPerChunk, ChunkKind::heap_frames, chunks);
  write_heap_rows(heap.stacks, kHeapRowsPerChunk, ChunkKind::heap_stacks, chunks);
  write_heap_rows(heap.sites, kHeapRowsPerChunk, ChunkKind::heap_sites, chunks);
  if (!heap.events) return;
  HeapEventBatch batch;
  heap.events->read([&](std::uint32_t process, std::span<const HeapEvent> events) {
    if (events.empty()) return;
    batch.process = process;
    batch.events.assign(events.begin(), events.end());
    chunks.write(ChunkKind::heap_events, encode(batch), {events.front().time, events.back().time});
  });
}

std::optional<Heap> read_heap(ChunkReader& chunks) {
  std::optional<Heap> heap;
  chunks.read_all(ChunkKind::heap, [&](std::string_view payload) {
    auto summary = decode<Heap>(payload);
    check_heap_summary(summary);
    heap = std::move(summary);
  });
  if (!heap) return heap;
  heap->frames = read_heap_rows<HeapFrame>(
      chunks, ChunkKind::heap_frames,
      [](const HeapFrame& frame, std::size_t) { return frame.kind <= HeapFrame::Kind::cut; });
  heap->stacks = read_heap_rows<HeapStack>(
      chunks, ChunkKind::heap_stacks, [&](const HeapStack& stack, std::size_t index) {
        return stack.frame < heap->frames.size() &&
               (stack.parent < index || stack.parent == kNoStack);
      });
  read_heap_sites(chunks, *heap);
  for (HeapFinding& finding : heap->findings) {
    for (StackId* stack : stacks_of(finding)) *stack = stack_if_known(*stack, heap->stacks.size());
  }
  return heap;
}

std::shared_ptr<const HeapEventSource> open_heap_events(const Heap& heap, std::string_view bytes,
                                                        const std::string& path,
                                                        std::shared_ptr<const void> owner) {
  const ChunkReader chunks(bytes, path);
  if (std::ranges::count(chunks.chunks(), ChunkKind::heap_events, &Chunk::kind) == 0)
    return nullptr;
  return std::make_shared<StoredHeapEvents>(heap, bytes, path, std::move(owner));
}

}  // namespace stint
