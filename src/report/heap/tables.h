// What the text, JSON, CSV and HTML reports of the heap have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis/heap/leaks.h"
#include "analysis/heap/sizes.h"
#include "model/profile.h"
#include "report/table/scale.h"
#include "report/table/table.h"

namespace stint {

// A profile that has a heap. Tables point into it. Sums are shown as means over the runs.
struct HeapView {
  HeapView(const Profile& source, std::span<const std::string> suppressions);

  const Profile& profile;
  const Heap& heap;
  Scale scale;
  std::vector<Leftover> leftovers;  // By site.

  HeapAmounts sum_of(Leftover leftover) const;
  // The time in all functions; unknown if no call was timed.
  Cell allocator_time() const;
  std::uint64_t calls() const;

  // "1.50 KiB in 3 allocations", "64 B in 1 block".
  std::string allocated_text(const HeapAmounts& of) const {
    return scale.bytes(of.allocated_bytes) + " in " + scale.counted(of.allocations, "allocation");
  }
  std::string unfreed_text(const HeapAmounts& of) const {
    return scale.bytes(of.unfreed_bytes) + " in " + scale.counted(of.unfreed_blocks, "block");
  }
};

// "parse.c:12", or the module of a frame without a source file.
std::string frame_place(const HeapFrame& frame);

// The figures of each site, the most bytes allocated first. `order` receives their indexes.
Table heap_sites_table(const HeapView& view, std::vector<std::size_t>& order);
Table heap_calls_table(const HeapView& view);
Table heap_latency_table(const HeapView& view);
Table heap_processes_table(const HeapView& view);
Table heap_history_table(const HeapView& view);
// A row for each top size, threshold and bin of each histogram.
Table heap_sizes_table(const HeapView& view);

}  // namespace stint
