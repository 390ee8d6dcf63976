#include "report/heap/totals.h"

#include <set>

#include "model/heap_merger.h"
#include "support/text.h"

namespace stint {

void write_heap_totals(const HeapView& view, const Terminal& terminal, OutputFile& out) {
  const Scale& scale = view.scale;
  const HeapAmounts& total = view.heap.total;
  HeapProcess sum;
  HeapProcess highest;
  std::set<std::string_view> allocators;
  for (const HeapProcess& process : view.heap.processes) {
    sum.usable_bytes += process.usable_bytes;
    sum.threads += process.threads;
    sum.cross_thread_frees += process.cross_thread_frees;
    if (peak_rank(process) > peak_rank(highest)) highest = process;
    if (!process.allocator.empty()) allocators.insert(file_name(process.allocator));
  }
  const auto beside = [](std::uint64_t amount, const std::string& text, std::string_view what) {
    return amount == 0 ? "" : fmt::format("; {} {}", text, what);
  };
  const auto bytes = [](std::uint64_t amount) {
    return readable_bytes(static_cast<double>(amount));
  };
  const auto unfreed = [&](Leftover leftover, std::string_view what) {
    const HeapAmounts part = view.sum_of(leftover);
    return beside(view.heap.stacks.empty() ? 0 : part.unfreed_blocks,
                  scale.bytes(part.unfreed_bytes), what);
  };

  terminal.write_fact(
      out, "Allocated",
      view.allocated_text(total) +
          beside(total.temporaries, cell_text(scale.count(total.temporaries), Format::number),
                 "temporary") +
          beside(sum.usable_bytes, scale.bytes(sum.usable_bytes), "usable"));
  terminal.write_fact(
      out, "Peak",
      bytes(total.peak_bytes) +
          (view.heap.processes.size() > view.profile.runs
               ? fmt::format(" in process {}", highest.id)
               : "") +
          beside(highest.peak_usable_bytes, bytes(highest.peak_usable_bytes), "usable") +
          beside(highest.peak_resident_bytes, bytes(highest.peak_resident_bytes), "resident"));
  terminal.write_fact(out, "Unfreed",
                      view.unfreed_text(total) + unfreed(Leftover::leak, "leaked") +
                          unfreed(Leftover::runtime, "kept by the runtimes") +
                          unfreed(Leftover::suppressed, "suppressed"));
  std::string calls =
      scale.counted(view.calls(), "call") + " by " + scale.counted(sum.threads, "thread");
  if (const Cell time = view.allocator_time(); time.known()) {
    calls += fmt::format(" took {}{}", time.quality == Quality::exact ? "" : "an estimated ",
                         readable_duration(time.number()));
  }
  if (!allocators.empty()) calls += fmt::format(" in {}", fmt::join(allocators, ", "));
  terminal.write_fact(
      out, "Allocator",
      calls + beside(sum.cross_thread_frees, scale.counted(sum.cross_thread_frees, "free"),
                     "on another thread"));
}

}  // namespace stint
