#include "report/heap/text.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>

#include "model/heap_findings.h"
#include "model/heap_merger.h"
#include "report/heap/chart.h"
#include "report/heap/totals.h"
#include "report/profile/text.h"
#include "support/cpp_names.h"
#include "support/text.h"

namespace stint {
namespace {

std::string percent_of(std::uint64_t part, std::uint64_t whole) {
  return fmt::format(
      "{:.2f}%", whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

struct ListedSite : HeapSite {
  Leftover leftover;
};

// With `joins_alike`, sites that differ only in their innermost library frames are listed as one.
std::vector<ListedSite> listed_sites(const HeapView& view, bool joins_alike) {
  const Heap& heap = view.heap;
  std::vector<bool> is_library(heap.frames.size());
  std::transform(heap.frames.begin(), heap.frames.end(), is_library.begin(), is_library_frame);
  std::vector<StackId> shown_as;
  for (const HeapStack& stack : heap.stacks) {
    const bool is_hidden = joins_alike && stack.parent != kNoStack && is_library[stack.frame] &&
                           is_library[heap.stacks[stack.parent].frame];
    shown_as.push_back(is_hidden ? shown_as[stack.parent] : static_cast<StackId>(shown_as.size()));
  }

  std::vector<ListedSite> sites;
  absl::flat_hash_map<std::pair<StackId, Leftover>, std::size_t> places;
  for (std::size_t index = 0; index < heap.sites.size(); ++index) {
    const ListedSite site{heap.sites[index], view.leftovers[index]};
    const auto [place, is_new] =
        places.try_emplace({translate(site.stack, shown_as), site.leftover}, sites.size());
    if (is_new) {
      sites.push_back(site);
    } else {
      sites[place->second] += site;
    }
  }
  return sites;
}

class HeapText {
 public:
  HeapText(const HeapView& view, const HeapTextOptions& options, const Terminal& terminal,
           OutputFile& out)
      : view_(view),
        heap_(view.heap),
        words_(view),
        options_(options),
        terminal_(terminal),
        out_(out) {}

  void write() {
    const HeapTextOptions& only = options_;
    const bool usual = !(only.calls || only.sizes || only.latency || only.chart || only.findings);
    if (!view_.profile.command.empty())
      out_.print("{}\n\n",
                 terminal_.paint(shorten(view_.profile.command, terminal_.width), Ink::strong));
    write_heap_totals(view_, terminal_, out_);
    if (usual && heap_.processes.size() > view_.profile.runs) write_processes();
    if (usual || only.calls) write_table("Allocator calls", heap_calls_table(view_));
    if (only.latency) write_table("Time of one call, by size", heap_latency_table(view_));
    if ((usual && heap_.total.allocations != 0) || only.chart) {
      heading("Live memory");
      write_heap_chart(heap_.history, terminal_, out_);
    }
    if (only.sizes || (usual && heap_.stacks.empty())) {
      for (const SizeHistogram& histogram : size_histograms(heap_))
        write_sizes(histogram, only.sizes);
    }
    if (usual && !heap_.stacks.empty()) write_sites();
    if (usual || only.findings) write_findings();
    if (!legend_.empty() || !view_.profile.warnings.empty()) out_.write("\n");
    write_legend(legend_, terminal_, out_);
    write_warnings(view_.profile.warnings, terminal_, out_);
  }

 private:
  void heading(std::string_view text) { out_.print("\n{}\n", terminal_.paint(text, Ink::strong)); }

  void write_omitted(std::size_t count, std::string_view noun) {
    if (count == 0) return;
    const std::string text = fmt::format("  … and {} (--limit 0)", counted(count, noun));
    out_.print("{}\n", terminal_.paint(text, Ink::faint));
  }

  void write_table(std::string_view title, const Table& table) {
    if (table.rows == 0) return;
    heading(title);
    legend_.merge(write_text(table, terminal_, out_));
  }

  void write_processes() {
    Table table = heap_processes_table(view_);
    const std::vector<std::string> keys = {"process",    "allocations",   "allocated_bytes",
                                           "peak_bytes", "unfreed_bytes", "command"};
    table.choose_columns(keys);
    const std::size_t omitted = table.rows - std::min(table.rows, options_.limit);
    table.rows -= omitted;
    write_table("Processes", table);
    write_omitted(omitted, "more process");
  }

  void write_sizes(const SizeHistogram& histogram, bool with_bins) {
    const std::uint64_t whole = histogram.allocations;
    const auto line = [&](const std::string& label, std::uint64_t count,
                          std::string_view bar = "") {
      out_.print("  {:>24} {:>14} {:>8}{}\n", label, words_.count(count), percent_of(count, whole),
                 bar);
    };
    heading(fmt::format("Sizes: {} ({})", histogram.function, words_.count(whole, "allocation")));
    std::uint64_t top = 0;
    for (const auto [size, count] : histogram.top) {
      line(fmt::format("{} B", size), count);
      top += count;
    }
    line(fmt::format("top {} together", histogram.top.size()), top);
    for (std::size_t i = 0; i < histogram.at_most.size(); ++i)
      line(fmt::format("at most {} B", SizeHistogram::kThresholds[i]), histogram.at_most[i]);
    if (!with_bins) return;
    out_.write("\n");
    for (const auto [size, count] : histogram.bins) {
      // A mark for each full 2%.
      const std::uint64_t marks = std::min(count, whole) * 50 / std::max<std::uint64_t>(whole, 1);
      line(fmt::format("{} - {} B", size, size + SizeHistogram::kBinBytes - 1), count,
           marks == 0 ? "" : " " + std::string(marks, '*'));
    }
  }

  // Unless all frames are wanted, a run of library frames shows as the one that the program called.
  void write_stack(StackId stack, std::string_view indent = "      ") {
    std::vector<const HeapFrame*> frames = frames_of(heap_, stack);
    const bool is_whole = options_.depth == 0;
    std::size_t lines = 0;
    for (std::size_t i = 0; i < frames.size(); ++i) {
      const HeapFrame& frame = *frames[i];
      const bool is_library = is_library_frame(frame);
      if (!is_whole && is_library && i + 1 < frames.size() && is_library_frame(*frames[i + 1]))
        continue;
      if (!is_whole && lines++ == options_.depth) {
        out_.print("{}{}\n", indent, terminal_.paint("…", Ink::faint));
        return;
      }
      std::string place = shorten(file_name(frame.file.empty() ? frame.module : frame.file), 32);
      if (frame.line != 0) place += fmt::format(":{}", frame.line);
      if (frame.kind == HeapFrame::Kind::inlined) place += " (inlined)";
      if (frame.kind == HeapFrame::Kind::scope) place += "(scope)";
      const std::size_t used = indent.size() + display_width(place) + 2;
      const std::string name =
          shorten_name(frame.function, std::max(terminal_.width, used + 20) - used);
      out_.print("{}{}  {}\n", indent, terminal_.paint(name, is_library ? Ink::faint : Ink::plain),
                 terminal_.paint(place, Ink::faint));
    }
  }

  // Lists the sites whose `rank(site)` is not its type's zero, the highest first.
  template <typename Rank, typename Describe>
  void write_ranking(std::string_view title, Rank rank, Describe describe) {
    std::vector<const ListedSite*> sites;
    for (const ListedSite& site : sites_)
      if (rank(site) != decltype(rank(site)){}) sites.push_back(&site);
    if (sites.empty()) return;
    const std::size_t shown = std::min(sites.size(), options_.limit);
    std::partial_sort(sites.begin(), sites.begin() + static_cast<std::ptrdiff_t>(shown),
                      sites.end(), [&](const ListedSite* a, const ListedSite* b) {
                        return std::pair(rank(*a), b) > std::pair(rank(*b), a);
                      });
    heading(title);
    for (const ListedSite* site : std::span(sites).first(shown)) {
      out_.print("  {}\n", describe(*site));
      write_stack(site->stack);
    }
    write_omitted(sites.size() - shown, "more stack");
  }

  void write_sites() {
    using Site = const ListedSite&;
    sites_ = listed_sites(view_, options_.depth != 0);
    const HeapAmounts& total = heap_.total;
    const auto write_unfreed = [&](std::string_view title, Leftover leftover) {
      write_ranking(
          title,
          [&](Site site) {
            const HeapAmounts of = site.leftover == leftover ? site.amounts : HeapAmounts{};
            return std::pair(of.unfreed_bytes, of.unfreed_blocks);
          },
          [&](Site site) { return words_.unfreed(site.amounts); });
    };
    const auto allocated = [&](Site site) { return words_.allocated(site.amounts); };

    write_ranking(
        "Held at the peak", [](Site site) { return site.amounts.peak_bytes; },
        [&](Site site) {
          return fmt::format("{} ({})",
                             readable_bytes(static_cast<double>(site.amounts.peak_bytes)),
                             percent_of(site.amounts.peak_bytes, total.peak_bytes));
        });
    write_ranking(
        "Most allocations", [](Site site) { return site.amounts.allocations; }, allocated);
    write_ranking(
        "Most bytes", [](Site site) { return site.amounts.allocated_bytes; }, allocated);
    write_ranking(
        "Most temporaries", [](Site site) { return site.amounts.temporaries; },
        [&](Site site) {
          return fmt::format("{} of {}", words_.count(site.amounts.temporaries),
                             words_.count(site.amounts.allocations, "allocation"));
        });
    write_ranking(
        "Growth in the second half of the run, steadiest first",
        [&](Site site) {
          const bool counts =
              site.leftover == Leftover::leak && site.amounts.allocations > view_.profile.runs;
          return std::pair(counts ? steadiness(site) : 0, counts ? site.growth_bytes : 0);
        },
        [&](Site site) {
          return fmt::format("+{}, rising in {} of {} periods", words_.bytes(site.growth_bytes),
                             std::popcount(site.growth_periods), kGrowthPeriods);
        });
    write_unfreed("Leaks", Leftover::leak);
    write_unfreed("Kept by the C and C++ runtimes", Leftover::runtime);
  }

  void write_findings() {
    if (heap_.findings.empty()) {
      if (options_.findings) out_.write("\nThe checks found nothing.\n");
      return;
    }
    heading("Checks");
    const std::size_t shown = options_.findings
                                  ? heap_.findings.size()
                                  : std::min(heap_.findings.size(), options_.limit * 4);
    for (const HeapFinding& finding : std::span(heap_.findings).first(shown)) {
      out_.print("  {}{}\n", terminal_.paint(describe(finding), Ink::alert),
                 finding.count > 1 ? fmt::format(" (and {} more like it)", finding.count - 1) : "");
      write_stack(finding.stack);
      const bool is_same_block = finding.kind == HeapFinding::Kind::double_free;
      if (finding.freed_at != kNoStack) out_.write("    first freed by\n");
      write_stack(finding.freed_at);
      if (finding.allocated_at != kNoStack)
        out_.print("    {}allocated by\n", is_same_block ? "" : "the other block was ");
      write_stack(finding.allocated_at);
    }
    write_omitted(heap_.findings.size() - shown, "more finding");
  }

  const HeapView& view_;
  const Heap& heap_;
  HeapWords words_;
  const HeapTextOptions& options_;
  const Terminal& terminal_;
  OutputFile& out_;
  Legend legend_;
  std::vector<ListedSite> sites_;
};

}  // namespace

void write_heap_text(const HeapView& view, const HeapTextOptions& options, const Terminal& terminal,
                     OutputFile& out) {
  HeapText(view, options, terminal, out).write();
}

}  // namespace stint
