#include "analysis/events/slowest.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "model/path_index.h"

namespace stint {
namespace {

class SlowestCalls final : public EventConsumer {
 public:
  SlowestCalls(const std::vector<bool>& functions, const std::vector<bool>& threads,
               std::size_t limit)
      : functions_(functions), threads_(threads), limit_(limit) {}

  void enter(ThreadId thread, Cost /*time*/, FunctionId function, const Detail& detail) override {
    Lane& lane = lane_of(thread);
    lane.sampled = {};
    lane.frames.push_back({function, lane.waited});
    if (detail.index() != 0)
      lane.details.emplace_back(lane.frames.size(), HeldCall(function, detail));
  }

  void leave(ThreadId thread, Cost time, FunctionId function, Cost start, Ending ending) override {
    Lane& lane = lanes_[thread];
    const Frame& frame = lane.frames.back();
    const bool has_detail =
        !lane.details.empty() && lane.details.back().first == lane.frames.size();
    if (functions_[function] && threads_[thread] &&
        (kept_.size() < limit_ || time - start > kept_.front().call.duration)) {
      SingleCall call{thread,
                      start,
                      time - start,
                      lane.waited - frame.waited_before,
                      ending,
                      has_detail ? lane.details.back().second : HeldCall(function, {}),
                      {},
                      0,
                      false,
                      WaitKind::other,
                      {}};
      keep({std::move(call), innermost_path(lane), frame.stall});
    }
    if (has_detail) lane.details.pop_back();
    const Stall stall = frame.stall;
    lane.frames.pop_back();
    lane.sampled = {};
    note_stall(lane, stall);
  }

  void wait(ThreadId thread, Cost /*time*/, Cost duration, WaitKind kind,
            std::span<const FunctionId> untimed) override {
    Lane& lane = lane_of(thread);
    lane.waited += duration;
    if (lane.frames.empty() || duration <= lane.frames.back().stall.duration) return;
    note_stall(lane, {duration, path_below(lane, untimed), kind});
  }

  // Samples in a row that share their outermost untimed frame are one stretch.
  void sample(ThreadId thread, Cost /*time*/, Cost weight,
              std::span<const FunctionId> untimed) override {
    Lane& lane = lane_of(thread);
    if (lane.frames.empty()) return;
    const NodeId path = path_below(lane, untimed.first(std::min<std::size_t>(untimed.size(), 1)));
    // The first one's weight may have been used anywhere.
    lane.sampled = {lane.sampled.path == path ? lane.sampled.duration + weight : 0, path, {}};
    note_stall(lane, {lane.sampled.duration, path_below(lane, untimed), {}});
  }

  std::vector<SingleCall> finish() && {
    std::ranges::sort(kept_, {}, [](const Kept& kept) {
      return std::tuple(-kept.call.duration, kept.call.start, kept.path);
    });
    std::vector<SingleCall> calls;
    for (auto& [call, path, stall] : kept_) {
      call.callers = frames_between(kNoParent, paths_[path].parent);
      if (stall.duration > 0) {
        call.stall = std::min(stall.duration, call.duration);
        call.stall_is_wait = stall.kind.has_value();
        call.stall_kind = stall.kind.value_or(WaitKind::other);
        call.stalled_in = frames_between(path, stall.path);
      }
      calls.push_back(std::move(call));
    }
    return calls;
  }

 private:
  struct Path {
    NodeId parent = kNoParent;
    FunctionId function = 0;
  };
  struct Stall {
    Cost duration = 0;
    NodeId path = kNoParent;
    std::optional<WaitKind> kind = {};
  };
  struct Frame {
    FunctionId function;
    Cost waited_before;
    NodeId path = kNoParent;  // Found only when needed.
    Stall stall = {};
  };
  struct Lane {
    std::vector<Frame> frames;
    std::vector<std::pair<std::size_t, HeldCall>> details;  // By depth.
    Cost waited = 0;
    Stall sampled;
  };
  struct Kept {
    SingleCall call;
    NodeId path;
    Stall stall;
  };

  Lane& lane_of(ThreadId thread) {
    if (thread >= lanes_.size()) lanes_.resize(thread + 1);
    return lanes_[thread];
  }

  static void note_stall(Lane& lane, const Stall& stall) {
    if (!lane.frames.empty() && stall.duration > lane.frames.back().stall.duration) {
      lane.frames.back().stall = stall;
    }
  }

  NodeId innermost_path(Lane& lane) {
    std::size_t known = lane.frames.size();
    while (known > 0 && lane.frames[known - 1].path == kNoParent) --known;
    NodeId path = known > 0 ? lane.frames[known - 1].path : kNoParent;
    for (Frame& frame : std::span(lane.frames).subspan(known)) {
      path = frame.path = index_.child(paths_, path, frame.function);
    }
    return path;
  }

  NodeId path_below(Lane& lane, std::span<const FunctionId> untimed) {
    NodeId path = innermost_path(lane);
    for (const FunctionId function : untimed) path = index_.child(paths_, path, function);
    return path;
  }

  std::vector<FunctionId> frames_between(NodeId ancestor, NodeId path) const {
    std::vector<FunctionId> frames;
    for (; path != ancestor; path = paths_[path].parent) frames.push_back(paths_[path].function);
    std::ranges::reverse(frames);
    return frames;
  }

  // A heap with the shortest on top.
  void keep(Kept kept) {
    const auto duration = [](const Kept& known) { return known.call.duration; };
    kept_.push_back(std::move(kept));
    std::ranges::push_heap(kept_, std::greater(), duration);
    if (kept_.size() <= limit_) return;
    std::ranges::pop_heap(kept_, std::greater(), duration);
    kept_.pop_back();
  }

  const std::vector<bool>& functions_;
  const std::vector<bool>& threads_;
  std::size_t limit_;
  std::vector<Lane> lanes_;
  std::vector<Path> paths_;
  PathIndex index_;
  std::vector<Kept> kept_;
};

}  // namespace

std::vector<SingleCall> slowest_calls(Trace& trace, const std::vector<bool>& functions,
                                      const std::vector<bool>& threads, std::size_t limit) {
  SlowestCalls calls(functions, threads, limit);
  trace.stream(calls);
  return std::move(calls).finish();
}

}  // namespace stint
