#include "analysis/heap/short_stacks.h"

#include <absl/container/flat_hash_map.h>

#include <string_view>
#include <tuple>

#include "analysis/system_code.h"
#include "model/path_index.h"

namespace stint {
namespace {

// For each frame, the first at its place in the source: one line may be inlined and also called.
std::vector<std::uint32_t> first_at_same_line(const Heap& heap) {
  using Place = std::tuple<std::string_view, std::string_view, std::string_view, std::uint32_t>;
  absl::flat_hash_map<Place, std::uint32_t> firsts;
  std::vector<std::uint32_t> frames;
  frames.reserve(heap.frames.size());
  for (const HeapFrame& frame : heap.frames) {
    const Place place{frame.function, frame.module, frame.file, frame.line};
    frames.push_back(firsts.try_emplace(place, frames.size()).first->second);
  }
  return frames;
}

}  // namespace

ShortStacks::ShortStacks(const Heap& heap, std::size_t depth) : heap_(heap), depth_(depth) {
  if (depth == 0) return;
  const std::vector<std::uint32_t> same_line = first_at_same_line(heap);
  std::vector<bool> is_library;
  is_library.reserve(heap.frames.size());
  for (const HeapFrame& frame : heap.frames) is_library.push_back(is_library_frame(frame));

  PathIndex index;
  const auto extend = [&](NodeId outer, std::uint32_t frame) {
    if (outer == kNoParent) return index.child(paths_, outer, frame);
    const Path caller = paths_[outer];
    if (is_library[frame] && is_library[caller.function]) {
      // At the root, no frame of the program called the run.
      return caller.parent == kNoParent ? index.child(paths_, kNoParent, frame) : outer;
    }
    const HeapFrame& own = heap.frames[frame];
    const HeapFrame& calling = heap.frames[caller.function];
    const bool recurs = own.function == calling.function && own.file == calling.file;
    return index.child(paths_, recurs ? caller.parent : outer, frame);
  };
  path_of_.reserve(heap.stacks.size());
  for (const HeapStack& stack : heap.stacks) {
    path_of_.push_back(extend(path_of(stack.parent), same_line[stack.frame]));
  }
}

ShortStack ShortStacks::of(StackId stack) const {
  if (depth_ == 0) return {frames_of(heap_, stack)};
  ShortStack shown;
  NodeId at = path_of(stack);
  for (; at != kNoParent && shown.frames.size() < depth_; at = paths_[at].parent) {
    shown.frames.push_back(&heap_.frames[paths_[at].function]);
  }
  shown.cut = at != kNoParent;
  return shown;
}

std::vector<JoinedSite> ShortStacks::join_sites(std::span<const Leftover> leftovers) const {
  using Look = std::tuple<std::vector<const HeapFrame*>, bool, Leftover>;
  absl::flat_hash_map<Look, std::size_t> places;
  std::vector<JoinedSite> sites;
  for (std::size_t index = 0; index < heap_.sites.size(); ++index) {
    const JoinedSite site{heap_.sites[index], leftovers[index]};
    std::size_t place = sites.size();
    if (depth_ != 0) {
      auto [frames, cut] = of(site.stack);
      place = places.try_emplace({std::move(frames), cut, site.leftover}, place).first->second;
    }
    if (place == sites.size()) {
      sites.push_back(site);
      continue;
    }
    sites[place] += site;
  }
  return sites;
}

}  // namespace stint
