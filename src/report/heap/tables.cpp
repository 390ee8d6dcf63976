#include "report/heap/tables.h"

#include <algorithm>
#include <numeric>

#include "report/table/table_of.h"

namespace stint {
namespace {

Quality quality_of(const HeapCalls& calls) {
  return calls.timed < calls.count ? Quality::estimate : Quality::exact;
}

// `amounts(item)` gives the HeapAmounts.
template <typename Items, typename Amounts>
void add_amounts(TableOf<Items>& table, const Scale& scale, Amounts amounts) {
  const auto sum = [&](const char* key, const char* heading, Format format, auto field) {
    table.add(key, heading, format,
              [=](const auto& item) { return scale.count(amounts(item).*field); });
  };
  sum("allocations", "Allocations", Format::number, &HeapAmounts::allocations);
  sum("allocated_bytes", "Allocated", Format::bytes, &HeapAmounts::allocated_bytes);
  sum("temporaries", "Temporary", Format::number, &HeapAmounts::temporaries);
  table.add("peak_bytes", "Peak", Format::bytes,
            [=](const auto& item) { return Cell{amounts(item).peak_bytes}; });
  sum("unfreed_bytes", "Unfreed", Format::bytes, &HeapAmounts::unfreed_bytes);
  sum("unfreed_blocks", "Blocks", Format::number, &HeapAmounts::unfreed_blocks);
}

}  // namespace

HeapView::HeapView(const Profile& source, std::span<const std::string> suppressions)
    : profile(source),
      heap(*source.heap),
      scale(source, source.runs),
      leftovers(classify_leftovers(heap, suppressions)) {}

HeapAmounts HeapView::sum_of(Leftover leftover) const {
  HeapAmounts sum;
  for (std::size_t site = 0; site < leftovers.size(); ++site)
    if (leftovers[site] == leftover) sum += heap.sites[site].amounts;
  return sum;
}

Cell HeapView::allocator_time() const {
  HeapCalls sum;
  for (const HeapCalls& some : heap.calls) {
    sum.count += some.count;
    sum.timed += some.timed;
    sum.time += some.time;
  }
  return sum.timed == 0 ? Cell{} : scale.cost(sum.time, quality_of(sum));
}

std::uint64_t HeapView::calls() const {
  std::uint64_t sum = 0;
  for (const HeapCalls& some : heap.calls) sum += some.count;
  return sum;
}

std::string frame_place(const HeapFrame& frame) {
  const std::string file(file_name(frame.file.empty() ? frame.module : frame.file));
  return frame.line == 0 ? file : fmt::format("{}:{}", file, frame.line);
}

Table heap_sites_table(const HeapView& view, std::vector<std::size_t>& order) {
  const std::vector<HeapSite>& sites = view.heap.sites;
  order.resize(sites.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t site) { return sites[site].amounts.allocated_bytes; });
  TableOf table(order);
  add_amounts(table, view.scale, [&](std::size_t site) { return sites[site].amounts; });
  return table
      .add("unfreed_kind", "Kind", Format::label,
           [&](std::size_t site) {
             constexpr std::array<std::string_view, 3> kKinds = {"leak", "runtime", "suppressed"};
             if (sites[site].amounts.unfreed_blocks == 0) return Cell{};
             return Cell{kKinds.at(static_cast<std::size_t>(view.leftovers[site]))};
           })
      .add("growth_bytes", "Growth", Format::bytes,
           [&](std::size_t site) { return view.scale.count(sites[site].growth_bytes); })
      .add("steadiness", "Steadiness", Format::number,
           [&](std::size_t site) { return Cell{std::uint64_t{steadiness(sites[site])}}; })
      .table();
}

Table heap_calls_table(const HeapView& view) {
  using Calls = std::pair<HeapFunction, const HeapCalls*>;
  std::vector<Calls> used;
  for (std::size_t function = 0; function < kHeapFunctions; ++function) {
    const HeapCalls& calls = view.heap.calls[function];
    if (calls.count != 0) used.emplace_back(static_cast<HeapFunction>(function), &calls);
  }
  const auto if_timed = [](auto cell_of) {
    return [=](const Calls& of) { return of.second->timed == 0 ? Cell{} : cell_of(*of.second); };
  };
  return TableOf(std::move(used))
      .add("function", "Function", Format::label,
           [](const Calls& of) { return Cell{name_of(of.first)}; })
      .add("count", "Calls", Format::number,
           [&](const Calls& of) { return view.scale.count(of.second->count); })
      .add("time", "Time", Format::duration, if_timed([&](const HeapCalls& calls) {
             return view.scale.cost(calls.time, quality_of(calls));
           }))
      .add("mean", "Mean", Format::duration, if_timed([](const HeapCalls& calls) {
             return Cell{static_cast<std::uint64_t>(calls.time) / calls.count, quality_of(calls)};
           }))
      .add("timing", "Timing", Format::label, if_timed([](const HeapCalls& calls) {
             return Cell{std::string_view(calls.timed < calls.count ? "estimated" : "measured")};
           }))
      .table();
}

Table heap_latency_table(const HeapView& view) {
  struct Class {
    HeapFunction function;
    std::uint64_t largest;  // 0 for all sizes.
    Latency latency;
    Quality quality;
  };
  std::vector<Class> classes;
  for (std::size_t function = 0; function < kHeapFunctions; ++function) {
    const HeapCalls& calls = view.heap.calls[function];
    const Class blank{static_cast<HeapFunction>(function), 0, {}, quality_of(calls)};
    const std::size_t all = classes.size();
    for (std::size_t index = 0; index < calls.latencies.size(); ++index) {
      if (calls.latencies[index].buckets.empty()) continue;
      if (classes.size() == all) classes.push_back(blank);
      classes[all].latency.add(calls.latencies[index]);
      classes.push_back(
          {blank.function, largest_in_class(index), calls.latencies[index], blank.quality});
    }
  }
  const auto percentile = [](double fraction) {
    return [=](const Class& of) { return Cell{of.latency.percentile(fraction), of.quality}; };
  };
  return TableOf(std::move(classes))
      .add("function", "Function", Format::label,
           [](const Class& of) { return Cell{name_of(of.function)}; })
      .add("size_at_most", "Size up to", Format::bytes,
           [](const Class& of) { return unless_zero(of.largest); })
      .add("calls", "Calls", Format::number,
           [&](const Class& of) { return view.scale.count(of.latency.calls(), of.quality); })
      .add("median", "Median", Format::duration, percentile(0.5))
      .add("p99", "p99", Format::duration, percentile(0.99))
      .add("max", "Max", Format::duration,
           [](const Class& of) {
             return Cell{of.latency.maximum,
                         of.quality == Quality::exact ? of.quality : Quality::timed_only};
           })
      .table();
}

Table heap_processes_table(const HeapView& view) {
  using Of = const HeapProcess&;
  TableOf table{std::span(view.heap.processes)};
  const auto text = [](std::string HeapProcess::*field) {
    return [=](Of of) { return unless_empty(of.*field); };
  };
  const auto known = [](std::uint64_t HeapProcess::*field) {
    return [=](Of of) { return unless_zero(of.*field); };
  };
  table.add("process", "Process", Format::identifier, [](Of of) { return unless_zero(of.id); });
  add_amounts(table, view.scale.single(), [](Of of) { return of.amounts; });
  return table.add("threads", "Threads", Format::number, [](Of of) { return Cell{of.threads}; })
      .add("cross_thread_frees", "Foreign frees", Format::number,
           [](Of of) { return Cell{of.cross_thread_frees}; })
      .add("usable_bytes", "Usable", Format::bytes, known(&HeapProcess::usable_bytes))
      .add("peak_usable_bytes", "Peak usable", Format::bytes,
           known(&HeapProcess::peak_usable_bytes))
      .add("peak_resident_bytes", "Peak resident", Format::bytes,
           known(&HeapProcess::peak_resident_bytes))
      .add("allocator", "Allocator", Format::text, text(&HeapProcess::allocator))
      .add("command", "Command", Format::text, text(&HeapProcess::command))
      .table();
}

Table heap_history_table(const HeapView& view) {
  using Of = const HeapPoint&;
  const HeapHistory& history = view.heap.history;
  const bool has_time = !history.points.empty() && history.points.back().time != 0;
  TableOf table{std::span(history.points)};
  table.add("calls", "Calls", Format::number, [](Of of) { return Cell{of.calls}; })
      .add("time", "Time", Format::duration,
           [=](Of of) { return has_time ? Cell{of.time} : Cell{}; })
      .add("live_bytes", "Live", Format::bytes, [](Of of) { return Cell{of.live_bytes}; })
      .add("highest_bytes", "Highest", Format::bytes, [](Of of) { return Cell{of.highest_bytes}; })
      .add("resident_bytes", "Resident", Format::bytes,
           [](Of of) { return unless_zero(of.resident_bytes); });
  for (std::size_t top = 0; top < history.sizes.size(); ++top) {
    table.add(fmt::format("live_in_size_{}", history.sizes[top]), "", Format::bytes,
              [=](Of of) { return Cell{of.size_bytes[top]}; });
  }
  return table.table();
}

Table heap_sizes_table(const HeapView& view) {
  struct Range {
    std::string_view function;
    std::string_view part;
    std::uint64_t from;
    std::uint64_t to;
    std::uint64_t count;
    std::uint64_t whole;
  };
  std::vector<Range> ranges;
  for (const SizeHistogram& of : size_histograms(view.heap)) {
    const auto add = [&](std::string_view part, std::uint64_t from, std::uint64_t to,
                         std::uint64_t count) {
      ranges.push_back({of.function, part, from, to, count, of.allocations});
    };
    for (const auto [size, count] : of.top) add("top", size, size, count);
    for (std::size_t i = 0; i < of.at_most.size(); ++i)
      add("threshold", 0, SizeHistogram::kThresholds[i], of.at_most[i]);
    for (const auto [size, count] : of.bins)
      add("bin", size, size + SizeHistogram::kBinBytes - 1, count);
  }
  using Of = const Range&;
  return TableOf(std::move(ranges))
      .add("function", "Function", Format::label, [](Of of) { return Cell{of.function}; })
      .add("part", "Part", Format::label, [](Of of) { return Cell{of.part}; })
      .add("from", "From", Format::number, [](Of of) { return Cell{of.from}; })
      .add("to", "To", Format::number, [](Of of) { return Cell{of.to}; })
      .add("count", "Count", Format::number, [&](Of of) { return view.scale.count(of.count); })
      .add("percent", "Share", Format::percent,
           [](Of of) {
             return percent_cell(static_cast<double>(of.count), static_cast<double>(of.whole));
           })
      .table();
}

}  // namespace stint
