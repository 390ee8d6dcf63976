#include "analysis/flame.h"

#include <absl/container/btree_map.h>

#include <algorithm>
#include <numeric>
#include <queue>

namespace stint {
namespace {

// A frame that may be drawn, with the range of its grower's items that lie beneath it.
struct FlameShoot {
  FlameFrame frame = {};
  std::uint32_t depth = 0;
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator<(const FlameShoot& other) const {
    return std::pair(frame.total.size(), other.frame.path) <
           std::pair(other.frame.total.size(), frame.path);
  }
};

// Items are paths, sorted by parent.
class CalleeGrower {
 public:
  explicit CalleeGrower(std::span<const FlamePath> paths)
      : paths_(paths), totals_(paths.size()), by_parent_(paths.size()) {
    for (auto id = paths.size(); id-- > 0;) {
      totals_[id] += paths[id].self;
      if (paths[id].parent != kNoParent) totals_[paths[id].parent] += totals_[id];
    }
    std::iota(by_parent_.begin(), by_parent_.end(), 0);
    std::ranges::stable_sort(by_parent_, {}, [&](NodeId id) { return paths[id].parent; });
  }

  FlameShoot root() const { return with_children({}, kNoParent); }

  template <typename Add>
  void grow(const FlameShoot& from, Add add) const {
    for (std::size_t item = from.begin; item < from.end; ++item) {
      const NodeId id = by_parent_[item];
      add(with_children({.path = id, .total = totals_[id], .self = paths_[id].self}, id));
    }
  }

 private:
  FlameShoot with_children(const FlameFrame& frame, NodeId parent) const {
    const auto parent_of = [&](NodeId id) { return paths_[id].parent; };
    const auto place = [&](auto item) {
      return static_cast<std::size_t>(item - by_parent_.begin());
    };
    return {.frame = frame,
            .begin = place(std::ranges::lower_bound(by_parent_, parent, {}, parent_of)),
            .end = place(std::ranges::upper_bound(by_parent_, parent, {}, parent_of))};
  }

  std::span<const FlamePath> paths_;
  std::vector<FlameWeight> totals_;
  std::vector<NodeId> by_parent_;
};

// Items are stacks, each read outwards only as far as it is drawn.
class CallerGrower {
 public:
  explicit CallerGrower(std::span<const FlamePath> paths) : paths_(paths) {
    for (NodeId id = 0; id < paths.size(); ++id) {
      if (paths[id].self.size() > 0) stacks_.push_back({paths[id].function, id, id});
    }
  }

  FlameShoot root() const { return {.end = stacks_.size()}; }

  template <typename Add>
  void grow(const FlameShoot& from, Add add) {
    const auto stacks = std::span(stacks_).subspan(from.begin, from.end - from.begin);
    if (!std::ranges::is_sorted(stacks, {}, &Stack::function)) {
      std::ranges::sort(stacks, {}, &Stack::function);
    }
    for (std::size_t item = from.begin; item < from.end && stacks_[item].next != kNoParent;) {
      const std::uint32_t function = stacks_[item].function;
      FlameShoot shoot{.frame = {.path = stacks_[item].next}, .begin = item};
      for (; item < from.end && stacks_[item].function == function; ++item) {
        Stack& stack = stacks_[item];
        stack.next = paths_[stack.next].parent;
        stack.function = stack.next == kNoParent ? kEnded : paths_[stack.next].function;
        shoot.frame.total += paths_[stack.innermost].self;
        if (stack.next == kNoParent) shoot.frame.self += paths_[stack.innermost].self;
      }
      shoot.end = item;
      add(shoot);
    }
  }

 private:
  static constexpr std::uint32_t kEnded = UINT32_MAX;  // Sorts last.

  struct Stack {
    std::uint32_t function;  // Of `next`.
    NodeId next;
    NodeId innermost;
  };

  std::span<const FlamePath> paths_;
  std::vector<Stack> stacks_;
};

template <typename Grower>
std::vector<FlameFrame> grow_widest_first(Grower grower, std::size_t limit) {
  std::vector<FlameFrame> frames;
  std::priority_queue<FlameShoot> waiting;
  absl::btree_map<NodeId, FlameFrame> merged;
  const auto merge = [&](const FlameFrame& frame) {
    FlameFrame& rest = merged[frame.parent];
    rest.parent = frame.parent;
    rest.total += frame.total;
    ++rest.merged;
  };
  const auto grow = [&](const FlameShoot& from, NodeId parent) {
    grower.grow(from, [&](FlameShoot shoot) {
      if (!(shoot.frame.total.size() > 0)) return;
      shoot.frame.parent = parent;
      shoot.depth = from.depth + 1;
      if (shoot.depth > kDeepestFlame) return merge(shoot.frame);
      waiting.push(shoot);
    });
  };
  grow(grower.root(), kNoParent);
  while (!waiting.empty() && frames.size() < limit) {
    const FlameShoot widest = waiting.top();
    waiting.pop();
    frames.push_back(widest.frame);
    grow(widest, static_cast<NodeId>(frames.size() - 1));
  }
  for (; !waiting.empty(); waiting.pop()) merge(waiting.top().frame);
  for (const auto& [parent, rest] : merged) frames.push_back(rest);
  return frames;
}

}  // namespace

FlameWeight& FlameWeight::operator+=(const FlameWeight& other) {
  amount += other.amount;
  estimated += other.estimated;
  waiting += other.waiting;
  before += other.before;
  return *this;
}

std::vector<FlameFrame> flame_graph(std::span<const FlamePath> paths, FlameDirection direction,
                                    std::size_t limit) {
  if (direction == FlameDirection::top_down) return grow_widest_first(CalleeGrower(paths), limit);
  return grow_widest_first(CallerGrower(paths), limit);
}

}  // namespace stint
