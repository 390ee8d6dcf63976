// Names the stacks of raw heaps, and adds the heaps up.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "model/heap_merger.h"
#include "store/raw_heap/raw_heap.h"
#include "store/raw_names.h"

namespace stint {

class RecordedHeap {
 public:
  RecordedHeap(CodeFiles& files, FunctionNames& names, Profile& profile);
  ~RecordedHeap();

  void add(const RawImage& image, RawHeap raw);
  // Sets Profile::heap, unless nothing was added. Its events need the RawHeaps that they came from.
  void finish() &&;

 private:
  class Events;
  class StackNames;

  // The frames of one call, outermost first.
  struct Call {
    std::vector<HeapFrame> frames;
    bool is_system = false;
    bool is_part = false;
  };
  const Call& call_at(CodeFile* file, std::uint64_t address);

  CodeFiles& files_;
  FunctionNames& names_;
  Profile& profile_;
  std::size_t earlier_functions_;
  std::set<FunctionId> unlisted_;
  HeapMerger merger_;
  std::shared_ptr<Events> events_;
  std::uint32_t processes_ = 0;
  absl::flat_hash_map<std::pair<CodeFile*, std::uint64_t>, std::unique_ptr<Call>> calls_;
};

}  // namespace stint
