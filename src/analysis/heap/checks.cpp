#include "analysis/heap/checks.h"

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace stint {
namespace {

constexpr std::uint64_t kCacheLineBytes = 64;

class AddressChecker : public HeapObserver {
 public:
  AddressChecker(const HeapChecks& checks, FindingLog& findings)
      : checks_(checks), findings_(findings) {}

  void released(std::uint64_t address, std::uint64_t /*size*/) override {
    blocks_.erase(address);
    tangled_.erase(address);
  }

  void allocated(const HeapEvent& event, std::uint64_t record) override {
    const auto report = [&](HeapFinding::Kind kind, std::uint64_t other, StackId other_stack,
                            std::vector<std::int64_t> threads) {
      threads.insert(threads.begin(), event.thread);
      findings_.add(
          {kind, 1, record, event.address, other, std::move(threads), event.stack, other_stack});
    };
    if (checks_.alignment != 0 &&
        event.address % checks_.alignment != checks_.offset % checks_.alignment)
      report(HeapFinding::Kind::misaligned, 0, kNoStack, {});
    if (!checks_.overlap && !checks_.cache_lines) return;

    const Block block{event.address, event.address + std::min(event.bytes(), ~event.address),
                      event.thread, event.stack};
    if (checks_.cache_lines && block.end > block.address) {
      for (const Sharing& line : shared_lines(block))
        report(HeapFinding::Kind::shared_cache_line, line.address, line.stack, line.threads);
    }
    if (start_of(block) == block.end) return;
    bool is_tangled = false;
    bool is_reported = !checks_.overlap;
    for_each_meeting(start_of(block), block.end, [&](const Block& other) {
      is_tangled = true;
      if (!is_moving(other) && !std::exchange(is_reported, true))
        report(HeapFinding::Kind::overlap, other.address, other.stack, {});
      return !is_reported;
    });
    (is_tangled ? tangled_ : blocks_).try_emplace(block.address, block);
    if (is_tangled) longest_tangled_ = std::max(longest_tangled_, block.end - block.address);
  }

  void replayed(const HeapEvent& event) override {
    if (event.kind == HeapEvent::Kind::resize_begun) {
      moving_[event.thread] = event.address;
    } else if (!moving_.empty()) {
      moving_.erase(event.thread);
    }
  }

 private:
  struct Block {
    std::uint64_t address;
    std::uint64_t end;
    std::int32_t thread;
    StackId stack;
  };
  struct Sharing {
    std::uint64_t address;
    std::vector<std::int64_t> threads;
    StackId stack;
  };

  std::uint64_t start_of(const Block& block) const {
    return block.address - std::min(checks_.header, block.address);
  }

  // A realloc that has not returned may already have given its old place away.
  bool is_moving(const Block& block) const {
    return std::ranges::any_of(moving_,
                               [&](const auto& entry) { return entry.second == block.address; });
  }

  // Calls `bool visit(block)`, until it is false, for those that meet the range with their headers.
  template <typename Visit>
  void for_each_meeting(std::uint64_t start, std::uint64_t end, Visit visit) const {
    const auto visit_from = [&](auto next, auto last) {
      for (; next != last && start_of(next->second) < end; ++next)
        if (next->second.end > start && !visit(next->second)) return false;
      return true;
    };
    auto first = blocks_.lower_bound(start);
    if (first != blocks_.begin()) --first;
    if (visit_from(first, blocks_.end()))
      visit_from(tangled_.lower_bound(start - std::min(start, longest_tangled_)), tangled_.end());
  }

  // Lines in the middle of a block can hold another only if the two overlap.
  std::vector<Sharing> shared_lines(const Block& block) const {
    const auto line_of = [](std::uint64_t address) { return address - address % kCacheLineBytes; };
    std::vector<Sharing> lines;
    for (std::uint64_t line = line_of(block.address);; line = line_of(block.end - 1)) {
      Sharing sharing{line, {}, kNoStack};
      bool has_own = false;
      for_each_meeting(line, line + kCacheLineBytes, [&](const Block& other) {
        if (other.end == other.address || other.address >= line + kCacheLineBytes ||
            is_moving(other))
          return true;
        has_own = other.thread == block.thread;
        if (std::ranges::count(sharing.threads, other.thread) == 0)
          sharing.threads.push_back(other.thread);
        sharing.stack = other.stack;
        return !has_own;
      });
      if (!has_own && !sharing.threads.empty()) lines.push_back(std::move(sharing));
      if (line == line_of(block.end - 1)) return lines;
    }
  }

  const HeapChecks& checks_;
  FindingLog& findings_;
  absl::btree_map<std::uint64_t, Block> blocks_;   // No two of these meet.
  absl::btree_map<std::uint64_t, Block> tangled_;  // Those that met another when they were made.
  std::uint64_t longest_tangled_ = 0;
  absl::flat_hash_map<std::int32_t, std::uint64_t> moving_;  // By thread.
};

}  // namespace

std::vector<Warning> replay_heap(const Heap& heap,
                                 const std::function<std::unique_ptr<HeapObserver>()>& observer) {
  struct Replay {
    explicit Replay(std::unique_ptr<HeapObserver> own) : observer(std::move(own)) {}
    std::unique_ptr<HeapObserver> observer;
    HeapBuilder builder{{.observer = observer.get()}};
  };
  std::vector<std::unique_ptr<Replay>> replays(heap.processes.size());
  return heap.events->read([&](std::uint32_t process, std::span<const HeapEvent> events) {
    if (!replays[process]) replays[process] = std::make_unique<Replay>(observer());
    replays[process]->builder.add(events);
  });
}

void check_addresses(Heap& heap, const HeapChecks& checks, std::vector<Warning>& warnings) {
  FindingLog findings;
  add_unseen_warnings(warnings, replay_heap(heap, [&] {
                        return std::make_unique<AddressChecker>(checks, findings);
                      }));
  warn_of_findings(findings.all(), warnings);
  heap.findings.insert(heap.findings.end(), findings.all().begin(), findings.all().end());
}

}  // namespace stint
