#include "store/raw_tree.h"

#include <algorithm>
#include <numeric>

namespace stint {
namespace {

constexpr FunctionId kOutsideAnyFrame = -1;
// Borrowing from fewer samples than this would spread one chance hit over many paths.
constexpr std::uint64_t kFewestLentSamples = 8;

FunctionId lender_of(const RawPath& path) {
  return path.kind == raw::SiteKind::root ? kOutsideAnyFrame : path.frame.function;
}

bool has_calls_of(const RawThread& raw, FunctionId function) {
  return std::ranges::binary_search(raw.thread.functions, function, {}, &FunctionCalls::function);
}

struct Loan {
  const Portion* portion;
  const RawThread* lender;

  // A thread cannot have spent time in a function that it never called.
  bool suits(const RawThread& borrower) const {
    return !borrower.has_every_call ||
           std::ranges::none_of(portion->frames, [&](const NamedFrame& frame) {
             return has_calls_of(*lender, frame.function) &&
                    !has_calls_of(borrower, frame.function);
           });
  }
};

struct SamplePool {
  std::vector<Loan> loans;
  std::vector<double> weight_so_far;
  std::uint64_t samples = 0;
  double position = 0;

  // Golden-ratio steps cover the pool evenly, and the same way every time. Null if few or none
  // suit.
  const Portion* next_for(const RawThread& borrower) {
    constexpr int kMostTries = 32;
    for (int tries = 0; tries < kMostTries; ++tries) {
      position = std::fmod(position + 0.6180339887498949, 1.0);
      const auto chosen = std::ranges::lower_bound(weight_so_far, position * weight_so_far.back());
      const Loan& loan = loans[chosen - weight_so_far.begin()];
      if (loan.suits(borrower)) return loan.portion;
    }
    return nullptr;
  }
};

class TreeBuilder {
 public:
  explicit TreeBuilder(RawThread& raw) : paths_(raw.paths), nodes_(raw.thread.nodes) {}

  void build() {
    nodes_.reserve(paths_.size());
    children_.reserve(paths_.size());
    for (const RawPath& path : paths_) {
      const NodeId parent = path.parent != RawPath::kNone ? placed_[path.parent] : kNoParent;
      if (path.kind == raw::SiteKind::root) {
        placed_.push_back(kNoParent);
      } else if (path.kind == raw::SiteKind::unwound) {
        placed_.push_back(is_start_up(parent, path.frame) ? kNoParent
                                                          : unwound_child(parent, path.frame));
      } else if (path.frame.is_cold) {
        placed_.push_back(unwound_child(parent, path.frame));
      } else {
        placed_.push_back(child(parent, path.frame.function));
      }
      if (path.kind != raw::SiteKind::unwound) add_times(path, placed_.back());
    }
    drop_empty_nodes();
  }

 private:
  // The frames that lead from a thread's start to main or its routine are the same everywhere.
  static bool is_start_up(NodeId parent, const NamedFrame& frame) {
    return parent == kNoParent && frame.is_system;
  }

  NodeId child(NodeId parent, FunctionId function) {
    const auto [entry, is_new] = children_.try_emplace(std::pair(parent, function), nodes_.size());
    if (is_new) nodes_.push_back({.parent = parent, .function = function});
    return entry->second;
  }

  NodeId unwound_child(NodeId parent, const NamedFrame& frame) {
    const bool continues =
        frame.is_part && parent != kNoParent && nodes_[parent].function == frame.function;
    return continues ? parent : child(parent, frame.function);
  }

  NodeId place(NodeId node, const std::vector<NamedFrame>& frames) {
    auto frame =
        std::ranges::find_if_not(frames, [&](const NamedFrame& f) { return is_start_up(node, f); });
    if (frame == frames.end()) frame = frames.begin();
    for (; frame != frames.end(); ++frame) node = unwound_child(node, *frame);
    return node;
  }

  void add_time(NodeId id, Cost running, Cost waiting, WaitKind kind, bool is_estimate,
                std::uint64_t samples) {
    if (id == kNoParent) return;
    Node& node = nodes_[id];
    node.self += running + waiting;
    node.waiting[static_cast<std::size_t>(kind)] += waiting;
    if (!is_estimate) return;
    node.estimated += running + waiting;
    node.samples += samples;
  }

  // Rounding the running sums keeps the parts equal to the whole.
  void divide(NodeId timed, Cost running, Cost waiting, WaitKind default_kind,
              const std::vector<Portion>& portions) {
    std::vector<NodeId> targets;
    double whole = 0;
    for (const Portion& portion : portions) {
      targets.push_back(place(timed, portion.frames));
      whole += portion.weight;
    }
    if (whole <= 0) return add_time(timed, running, waiting, default_kind, false, 0);
    const bool is_estimate = std::ranges::count(targets, timed) != std::ssize(targets);
    double so_far = 0;
    for (std::size_t index = 0; index < portions.size(); ++index) {
      const double before = std::exchange(so_far, so_far + portions[index].weight);
      const auto part_of = [&](Cost amount) {
        return std::llround(static_cast<double>(amount) * (so_far / whole)) -
               std::llround(static_cast<double>(amount) * (before / whole));
      };
      add_time(targets[index], part_of(running), part_of(waiting), portions[index].kind,
               is_estimate, portions[index].samples);
    }
  }

  void add_times(const RawPath& path, NodeId id) {
    if (id != kNoParent) nodes_[id].overhead += path.overhead;
    if (id != kNoParent && !path.frame.is_cold) {
      nodes_[id].calls += path.calls;
      nodes_[id].open_calls += path.open_calls;
    }
    divide(id, path.running, path.preempted, WaitKind::preempted, path.running_portions);
    divide(id, 0, path.blocked, WaitKind::other, path.blocked_portions);
  }

  void drop_empty_nodes() {
    std::vector<bool> is_kept(nodes_.size());
    for (std::size_t id = nodes_.size(); id-- > 0;) {
      const Node& node = nodes_[id];
      is_kept[id] = is_kept[id] || node.calls > 0 || node.self > 0 || node.samples > 0;
      if (is_kept[id] && node.parent != kNoParent) is_kept[node.parent] = true;
    }
    std::vector<NodeId> new_id(nodes_.size());
    NodeId kept = 0;
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      if (!is_kept[id]) continue;
      if (nodes_[id].parent != kNoParent) nodes_[id].parent = new_id[nodes_[id].parent];
      new_id[id] = kept;
      nodes_[kept++] = nodes_[id];
    }
    nodes_.resize(kept);
  }

  const std::vector<RawPath>& paths_;
  std::vector<Node>& nodes_;
  std::vector<NodeId> placed_;  // Each path's node.
  absl::flat_hash_map<std::pair<NodeId, FunctionId>, NodeId> children_;
};

void borrow_portions(std::span<RawThread* const> threads, Cost RawPath::*time,
                     std::vector<Portion> RawPath::*portions) {
  absl::flat_hash_map<FunctionId, SamplePool> pools;
  for (const RawThread* thread : threads) {
    for (const RawPath& path : thread->paths) {
      for (const Portion& portion : path.*portions) {
        SamplePool& pool = pools[lender_of(path)];
        pool.weight_so_far.push_back((pool.loans.empty() ? 0 : pool.weight_so_far.back()) +
                                     portion.weight);
        pool.loans.push_back({&portion, thread});
        pool.samples += portion.samples;
      }
    }
  }
  for (RawThread* thread : threads) {
    for (RawPath& path : thread->paths) {
      if (!(path.*portions).empty() || path.*time == 0) continue;
      const auto pool = pools.find(lender_of(path));
      if (pool == pools.end() || pool->second.samples < kFewestLentSamples) continue;
      if (const Portion* lent = pool->second.next_for(*thread)) {
        (path.*portions).push_back({lent->frames, 1, 0, lent->kind});
      }
    }
  }
}

}  // namespace

bool has_samples_to_lend(std::span<const RawThread> threads) {
  std::uint64_t samples = 0;
  for (const RawThread& thread : threads) {
    for (const RawPath& path : thread.paths) {
      for (const Portion& portion : path.running_portions) samples += portion.samples;
    }
  }
  return samples >= kFewestLentSamples;
}

void borrow_samples(std::span<RawThread* const> threads) {
  borrow_portions(threads, &RawPath::running, &RawPath::running_portions);
  borrow_portions(threads, &RawPath::blocked, &RawPath::blocked_portions);
}

void keep_unsampled_time(std::span<RawThread> threads, FunctionNames& names) {
  for (RawThread& thread : threads) {
    for (RawPath& path : thread.paths) {
      if (path.kind != raw::SiteKind::root) continue;
      Portion whole;
      whole.weight = 1;
      const auto keep = [&](Cost time, std::vector<Portion>& portions, WaitKind kind) {
        if (time == 0 || !portions.empty()) return;
        whole.frames = {names.placeholder("[too short to sample]")};
        whole.kind = kind;
        portions.push_back(whole);
      };
      keep(path.running + path.preempted, path.running_portions, WaitKind::preempted);
      keep(path.blocked, path.blocked_portions, WaitKind::other);
    }
  }
}

Thread build_thread(RawThread raw) {
  TreeBuilder(raw).build();
  return std::move(raw.thread);
}

}  // namespace stint
