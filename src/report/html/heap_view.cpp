#include <algorithm>

#include "model/heap_findings.h"
#include "report/html/flame_block.h"
#include "report/html/views.h"
#include "report/table/table_of.h"
#include "support/cpp_names.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kFramesOfHeap = 4'000;
constexpr std::size_t kMostOwners = 25;
constexpr std::size_t kMostHeapRows = 50;

std::uint32_t frame_name(Page& page, const HeapFrame& frame) {
  const bool is_scope = frame.kind == HeapFrame::Kind::scope;
  return page.shared_name({frame.function, frame.module, frame.file, 0,
                           is_scope ? FunctionKind::scope : FunctionKind::function});
}

std::vector<Fact> heap_facts(const HeapView& view) {
  const HeapAmounts& total = view.heap.total;
  std::vector<Fact> facts = {
      {"Peak", cell_text(Cell{total.peak_bytes}, Format::bytes),
       view.heap.processes.size() > view.profile.runs ? "Live at once, in the largest process"
                                                      : "Live at once"},
      {"Allocated", view.scale.bytes(total.allocated_bytes),
       "In " + view.scale.counted(total.allocations, "allocation")},
      {"Temporary", cell_text(view.scale.count(total.temporaries), Format::number),
       "Freed before the next allocation"},
      {"Unfreed", view.scale.bytes(total.unfreed_bytes),
       view.heap.stacks.empty() ? "In " + view.scale.counted(total.unfreed_blocks, "block")
                                : view.scale.bytes(view.sum_of(Leftover::runtime).unfreed_bytes) +
                                      " of it kept by the runtimes"}};
  if (const Cell time = view.allocator_time(); time.known()) {
    facts.push_back({"Allocator time", cell_text(time, Format::duration),
                     (time.quality == Quality::exact ? "In " : "Estimated, in ") +
                         view.scale.counted(view.calls(), "call")});
  }
  return facts;
}

void write_history_block(Page& page, const HeapHistory& history) {
  const std::vector<HeapPoint>& points = history.points;
  const bool has_time = points.back().time > 0;
  const auto series = [&](const std::string& title, auto value_of) {
    page.json().begin_object().field("title", title);
    page.array_field("values", points, value_of);
    page.json().end_object();
  };
  const auto fields = [&] {
    page.json().field("unit", has_time ? "ns" : "count");
    page.array_field("places", points, [&](const HeapPoint& point) {
      return has_time ? static_cast<std::uint64_t>(point.time) : point.calls;
    });
    page.json().key("series").begin_array();
    series("All blocks", &HeapPoint::highest_bytes);
    for (std::size_t top = 0; top < history.sizes.size(); ++top) {
      series(fmt::format("{} B", readable_count(history.sizes[top])),
             [&](const HeapPoint& point) { return point.size_bytes.at(top); });
    }
    page.json().end_array();
  };
  page.block("history", has_time ? "Live memory over time" : "Live memory, by allocator call",
             fields, BlockWidth::half);
}

void write_heap_flames(Page& page, const HeapView& view) {
  const Heap& heap = view.heap;
  const double runs = std::max(view.profile.runs, 1U);
  std::vector<std::function<FlameChoice()>> choices;
  const auto add = [&](const char* title, const char* unit, double divisor,
                       std::uint64_t HeapAmounts::*amount) {
    const auto weight = [&, amount](std::size_t site) {
      const bool kept =
          amount == &HeapAmounts::unfreed_bytes && view.leftovers[site] != Leftover::leak;
      return kept ? 0 : heap.sites[site].amounts.*amount;
    };
    choices.emplace_back([&, title, unit, divisor, weight] {
      return FlameChoice{
          title, unit, divisor, kFramesOfHeap, heap_paths(heap, weight), [&](std::uint32_t frame) {
            return frame_name(page, heap.frames[frame]);
          }};
    });
  };
  add("Allocations", "count", runs, &HeapAmounts::allocations);
  add("Bytes", "bytes", runs, &HeapAmounts::allocated_bytes);
  add("Peak", "bytes", 1, &HeapAmounts::peak_bytes);
  add("Leaks", "bytes", runs, &HeapAmounts::unfreed_bytes);
  add("Temporaries", "count", runs, &HeapAmounts::temporaries);
  write_flame_block(page, "By call stack", choices);
}

Table owners_table(const HeapView& view, std::span<const HeapOwner> owners) {
  constexpr std::size_t kNameWidth = 80;
  using Of = const HeapOwner&;
  const auto sum = [&](HeapAmounts HeapOwner::*part, std::uint64_t HeapAmounts::*amount) {
    return [=, &view](Of of) { return view.scale.count(of.*part.*amount); };
  };
  constexpr auto kAll = &HeapOwner::amounts;
  return TableOf(owners)
      .add("", "Allocated", Format::bytes, sum(kAll, &HeapAmounts::allocated_bytes))
      .add("", "Allocations", Format::number, sum(kAll, &HeapAmounts::allocations))
      .add("", "Temporary", Format::number, sum(kAll, &HeapAmounts::temporaries))
      .add("", "At the peak", Format::bytes, [](Of of) { return Cell{of.amounts.peak_bytes}; })
      .add("", "Leaked", Format::bytes, sum(&HeapOwner::leaks, &HeapAmounts::unfreed_bytes))
      .add("", "Line", Format::text, [](Of of) { return Cell{frame_place(*of.frame)}; })
      .add("", "Function", Format::text,
           [](Of of) { return Cell{shorten_name(of.frame->function, kNameWidth)}; })
      .table();
}

Table commonest_sizes_table(const HeapView& view) {
  const SizeHistogram all = size_histograms(view.heap).front();
  using Of = const SizeCount&;
  const auto whole = static_cast<double>(all.allocations);
  return TableOf(all.top)
      .add("", "Bytes", Format::number, [](Of of) { return Cell{of.size}; })
      .add("", "Allocations", Format::number, [&](Of of) { return view.scale.count(of.count); })
      .add("", "Share", Format::percent,
           [=](Of of) { return percent_cell(static_cast<double>(of.count), whole); })
      .add("", "", Format::bar, [](Of of) { return Cell{of.count}; })
      .table();
}

}  // namespace

std::vector<Headline> heap_headlines(Page& page, const HeapView& view,
                                     std::span<const HeapOwner> owners) {
  constexpr std::size_t kMostMisuses = 3;
  const Heap& heap = view.heap;
  std::vector<Headline> items;
  for (const HeapFinding& misuse : heap.findings) {
    if (items.size() == kMostMisuses) break;
    items.push_back({readable_count(misuse.count) + "×", std::nullopt, "The heap was misused",
                     describe(misuse) + "; stint heap lists each misuse with its stacks", "heap",
                     true});
  }
  // Tells of the owner with the most `amount`, if any has some.
  const auto add = [&](auto amount, const char* text, auto figure, const std::string& whole) {
    const auto most = std::ranges::max_element(owners, {}, amount);
    if (most == owners.end() || amount(*most) == 0) return;
    const std::string place = frame_place(*most->frame);
    items.push_back({figure(amount(*most)), frame_name(page, *most->frame), text,
                     place.empty() ? whole : fmt::format("{}, at {}", whole, place), "heap"});
  };
  using Of = const HeapOwner&;
  const auto bytes = [&](std::uint64_t sum) { return view.scale.bytes(sum); };
  const auto exact_bytes = [](std::uint64_t sum) { return cell_text(Cell{sum}, Format::bytes); };
  const auto share = [&](std::uint64_t count) { return share_text(count, heap.total.allocations); };
  add([](Of of) { return of.steady_growth; }, "kept growing", bytes,
      "Gained steadily over the second half of the run");
  add([](Of of) { return of.leaks.unfreed_bytes; }, "leaks the most", bytes,
      "Of " + bytes(view.sum_of(Leftover::leak).unfreed_bytes) + " never freed");
  add([](Of of) { return of.amounts.peak_bytes; }, "holds the most at the heap's peak", exact_bytes,
      "Of " + exact_bytes(heap.total.peak_bytes));
  add([](Of of) { return of.amounts.allocations; }, "allocates most often", share,
      "Of " + view.scale.counted(heap.total.allocations, "allocation"));
  if (owners.empty()) {
    items.push_back({exact_bytes(heap.total.peak_bytes), std::nullopt, "The heap's peak",
                     bytes(heap.total.unfreed_bytes) + " was never freed", "heap"});
  }
  return items;
}

void write_heap_view(Page& page, const HeapView& view, std::span<const HeapOwner> owners) {
  const Heap& heap = view.heap;
  page.view("heap", "Heap", [&] {
    page.facts(heap_facts(view));
    if (!heap.history.points.empty()) write_history_block(page, heap.history);
    if (heap.total.allocations > 0) {
      const auto sizes = [&] { page.histogram_field(size_class_histogram(heap), "bytes"); };
      page.block("histogram", "Allocations by size", sizes, BlockWidth::half);
    }
    if (!owners.empty()) write_heap_flames(page, view);
    page.table("Lines that allocate most", owners_table(view, owners), kMostOwners);
    if (heap.total.allocations > 0) {
      page.table("Commonest sizes", commonest_sizes_table(view), kMostHeapRows, BlockWidth::half);
    }
    page.table("Allocator calls", heap_calls_table(view), kMostHeapRows, BlockWidth::half);
    if (heap.processes.size() > view.profile.runs) {
      page.table("Processes", heap_processes_table(view), kMostHeapRows);
    }
  });
}

}  // namespace stint
