#include "model/heap_merger.h"

#include <algorithm>
#include <utility>

namespace stint {
namespace {

void add_heap_calls(HeapCalls& sum, const HeapCalls& calls) {
  sum.count += calls.count;
  sum.timed += calls.timed;
  sum.time += calls.time;
  sum.sizes = add_sizes(sum.sizes, calls.sizes);
  sum.latencies.resize(std::max(sum.latencies.size(), calls.latencies.size()));
  for (std::size_t i = 0; i < calls.latencies.size(); ++i) sum.latencies[i].add(calls.latencies[i]);
}

}  // namespace

std::vector<SizeCount> add_sizes(const std::vector<SizeCount>& a, const std::vector<SizeCount>& b) {
  std::vector<SizeCount> sum;
  auto next = a.begin();
  for (SizeCount entry : b) {
    while (next != a.end() && next->size < entry.size) sum.push_back(*next++);
    if (next != a.end() && next->size == entry.size) entry.count += (next++)->count;
    sum.push_back(entry);
  }
  sum.insert(sum.end(), next, a.end());
  return sum;
}

std::vector<StackId> HeapMerger::add(const Heap& heap) {
  std::vector<StackId> stacks = add_stacks(heap);
  add_sites(heap, stacks);
  add_findings(heap, stacks);
  for (std::size_t i = 0; i < kHeapFunctions; ++i) add_heap_calls(sum_.calls[i], heap.calls[i]);
  sum_.processes.insert(sum_.processes.end(), heap.processes.begin(), heap.processes.end());
  return stacks;
}

std::vector<StackId> HeapMerger::add_stacks(const Heap& heap) {
  std::vector<std::uint32_t> frames;
  frames.reserve(heap.frames.size());
  for (const HeapFrame& frame : heap.frames) {
    const auto [entry, added] = frames_.try_emplace(
        FrameKey{frame.function, frame.module, frame.file, frame.line, frame.kind}, frames_.size());
    if (added) sum_.frames.push_back(frame);
    frames.push_back(entry->second);
  }
  std::vector<StackId> stacks;
  stacks.reserve(heap.stacks.size());
  for (const HeapStack& stack : heap.stacks) {
    stacks.push_back(stacks_.intern({translate(stack.parent, stacks), frames[stack.frame]}));
  }
  return stacks;
}

void HeapMerger::add_sites(const Heap& heap, const std::vector<StackId>& stacks) {
  PeakRank rank;
  for (const HeapProcess& process : heap.processes) rank = std::max(rank, peak_rank(process));
  const bool highest = sum_.history.points.empty() || std::tie(heap.total.peak_bytes, rank) >
                                                          std::tie(sum_.total.peak_bytes, highest_);
  if (highest) {
    highest_ = rank;
    sum_.history = heap.history;
    sum_.total.peak_bytes = 0;
    for (const std::size_t site : std::exchange(holders_, {}))
      sum_.sites[site].amounts.peak_bytes = 0;
  }
  site_by_stack_.resize(stacks_.nodes().size() + 1, kNoStack);
  if (sum_.sites.empty()) sum_.sites.reserve(heap.sites.size());
  for (HeapSite site : heap.sites) {
    site.stack = translate(site.stack, stacks);
    if (!highest) site.amounts.peak_bytes = 0;
    std::uint32_t& index = site_by_stack_[StackId{site.stack + 1}];
    if (index == kNoStack) {
      index = static_cast<std::uint32_t>(sum_.sites.size());
      sum_.sites.emplace_back().stack = site.stack;
    }
    if (site.amounts.peak_bytes != 0) holders_.push_back(index);
    sum_.sites[index] += site;
    sum_.total += site.amounts;
  }
}

void HeapMerger::add_findings(const Heap& heap, const std::vector<StackId>& stacks) {
  for (HeapFinding finding : heap.findings) {
    for (StackId* stack : stacks_of(finding)) *stack = translate(*stack, stacks);
    findings_.add(std::move(finding));
  }
}

Heap HeapMerger::finish() && {
  sum_.stacks = std::move(stacks_).nodes();
  sum_.findings = findings_.all();
  return std::move(sum_);
}

}  // namespace stint
