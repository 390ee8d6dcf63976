// The heap's part of a .stint file.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/heap.h"
#include "store/chunks.h"

namespace stint {

void write_heap(const Heap& heap, ChunkWriter& chunks);

// Throws InvalidChunk for figures that reports could not cope with.
void check_heap_summary(const Heap& heap);

// Without its events. Sites whose stacks were lost to damage are summed under no stack.
std::optional<Heap> read_heap(ChunkReader& chunks);

// The events of the file that `heap` came from, or null if it has none. `owner` keeps `bytes`
// alive.
std::shared_ptr<const HeapEventSource> open_heap_events(const Heap& heap, std::string_view bytes,
                                                        const std::string& path,
                                                        std::shared_ptr<const void> owner);

struct HeapEventBatch {
  static constexpr std::size_t kUsualEvents = 65536;
  std::uint32_t process = 0;
  std::vector<HeapEvent> events;
};

std::string encode_heap_events(const HeapEventBatch& batch);
HeapEventBatch decode_heap_events(std::string_view payload);

}  // namespace stint
