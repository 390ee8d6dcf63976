#include "runtime/heap/stack_cache.h"

#include <sys/mman.h>

#include <algorithm>

namespace stint::runtime {
namespace {

constexpr std::size_t kFewestEdges = 512;
constexpr std::size_t kMostEdges = std::size_t{1} << 18;
// From here on a search spends most of its time missing the TLB.
constexpr std::size_t kEdgesForHugePages = std::size_t{1} << 15;
constexpr std::size_t kGrowth = 8;
constexpr std::size_t kChecksPerEdge = 12;

}  // namespace

// Pages that are never touched cost nothing, so there is room for more checks than are usual.
bool StackCache::replace(std::size_t edge_count) {
  const auto bytes = [](std::size_t edges) {
    return edges * (sizeof(Edge) + kChecksPerEdge * sizeof(StackCheck));
  };
  // A new mapping could take the place of a library that has just gone, and so move the next one.
  Edge* edges = edges_;
  if (edge_count != edge_count_ ||
      system_call(SYS_madvise, edges_, bytes(edge_count), MADV_DONTNEED) != 0) {
    edges = static_cast<Edge*>(map_pages(bytes(edge_count)));
    if (edges == nullptr) return false;
    if (edges_ != nullptr) system_call(SYS_munmap, edges_, bytes(edge_count_));
  }
  if (edge_count >= kEdgesForHugePages)
    system_call(SYS_madvise, edges, bytes(edge_count), MADV_HUGEPAGE);
  edges_ = edges;
  edge_count_ = edge_count;
  next_check_ = reinterpret_cast<StackCheck*>(edges + edge_count);
  checks_end_ = next_check_ + edge_count * kChecksPerEdge;
  stacks_ = 0;
  return true;
}

bool StackCache::clear() { return replace(std::max(edge_count_, kFewestEdges)); }

bool StackCache::make_room(std::size_t checks) {
  if (next_check_ + checks < checks_end_ && stacks_ < edge_count_ / 2) return true;
  return replace(std::min(edge_count_ * kGrowth, kMostEdges));
}

void StackCache::add(Address pc, Address sp, std::span<const StackCheck> checks) {
  Edge link{sp, pc, next_check_};
  auto rest = checks.begin();
  while (const StackCheck* known = edge(link.from, link.value).to) {
    for (; rest != checks.end() && known->slot == rest->slot && known->value == rest->value; ++rest)
      ++known;
    // Only a walk that was cut for reasons beyond its checks can part from another anywhere else.
    if (rest == checks.end() || known->slot != rest->slot) return;
    link.from = address_of(known);
    link.value = (rest++)->value;
  }
  for (; rest != checks.end(); ++rest) *next_check_++ = *rest;
  *next_check_++ = {&kEndOfChecks, ++stacks_};
  edge(link.from, link.value) = link;
}

}  // namespace stint::runtime
