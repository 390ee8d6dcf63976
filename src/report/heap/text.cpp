#include "report/heap/text.h"

#include <algorithm>
#include <bit>

#include "analysis/heap/short_stacks.h"
#include "analysis/system_code.h"
#include "model/heap_findings.h"
#include "report/heap/chart.h"
#include "report/heap/totals.h"
#include "report/warnings.h"
#include "support/cpp_names.h"
#include "support/text.h"

namespace stint {
namespace {

// With a digit more than other shares, since many sizes are rare.
std::string percent_of(std::uint64_t part, std::uint64_t whole) {
  return fmt::format(
      "{:.2f}%", whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

class HeapText {
 public:
  HeapText(const HeapView& view, const HeapTextOptions& options, const Terminal& terminal,
           OutputFile& out)
      : view_(view),
        heap_(view.heap),
        scale_(view.scale),
        stacks_(view.heap, options.depth),
        options_(options),
        terminal_(terminal),
        out_(out) {}

  void write() {
    const HeapTextOptions& only = options_;
    const bool usual = !(only.calls || only.sizes || only.latency || only.chart || only.findings);
    write_head();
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
  void write_head() {
    const Profile& profile = view_.profile;
    if (!profile.command.empty()) terminal_.write_title(out_, profile.command);
    if (profile.runs > 1) {
      out_.print("{}\n", terminal_.paint("mean of " + counted(profile.runs, "run"), Ink::faint));
    }
    if (!profile.command.empty() || profile.runs > 1) out_.write("\n");
  }

  std::string count_text(std::uint64_t sum) const {
    return cell_text(scale_.count(sum), Format::number);
  }

  void heading(std::string_view text) { out_.print("\n{}\n", terminal_.paint(text, Ink::strong)); }

  void write_omitted(std::size_t count, std::string_view noun) {
    if (count > 0) terminal_.write_omitted(out_, counted(count, noun), "--limit 0");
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
    const std::size_t omitted = table.keep_first(options_.limit);
    write_table("Processes", table);
    write_omitted(omitted, "more process");
  }

  void write_sizes(const SizeHistogram& histogram, bool with_bins) {
    const std::uint64_t whole = histogram.allocations;
    const auto line = [&](const std::string& label, std::uint64_t count,
                          std::string_view bar = "") {
      out_.print("  {:>24} {:>14} {:>8}{}\n", label, count_text(count), percent_of(count, whole),
                 bar);
    };
    heading(fmt::format("Sizes: {} ({})", histogram.function, scale_.counted(whole, "allocation")));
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

  void write_stack(StackId stack) {
    constexpr std::string_view kIndent = "      ";
    constexpr std::size_t kPlaceWidth = 38;
    constexpr std::size_t kNarrowestName = 20;
    const ShortStack shown = stacks_.of(stack);
    for (const HeapFrame* frame : shown.frames) {
      std::string place = shorten(frame_place(*frame), kPlaceWidth);
      if (frame->kind == HeapFrame::Kind::inlined) place += " (inlined)";
      if (frame->kind == HeapFrame::Kind::scope) place += place.empty() ? "(scope)" : " (scope)";
      const std::size_t used = kIndent.size() + display_width(place) + 2;
      const std::size_t room = std::max(terminal_.width, used + kNarrowestName) - used;
      const Ink ink = is_library_frame(*frame) ? Ink::faint : Ink::plain;
      out_.print("{}{}  {}\n", kIndent, terminal_.paint(shorten_name(frame->function, room), ink),
                 terminal_.paint(place, Ink::faint));
    }
    if (shown.cut) out_.print("{}{}\n", kIndent, terminal_.paint("…", Ink::faint));
  }

  // Lists the sites whose `rank(site)` is not its type's zero, the highest first.
  template <typename Rank, typename Describe>
  void write_ranking(std::string_view title, Rank rank, Describe describe) {
    std::vector<const JoinedSite*> sites;
    for (const JoinedSite& site : sites_)
      if (rank(site) != decltype(rank(site)){}) sites.push_back(&site);
    if (sites.empty()) return;
    const std::size_t shown = std::min(sites.size(), options_.limit);
    std::partial_sort(sites.begin(), sites.begin() + static_cast<std::ptrdiff_t>(shown),
                      sites.end(), [&](const JoinedSite* a, const JoinedSite* b) {
                        return std::pair(rank(*a), b) > std::pair(rank(*b), a);
                      });
    heading(title);
    for (const JoinedSite* site : std::span(sites).first(shown)) {
      out_.print("  {}\n", describe(*site));
      write_stack(site->stack);
    }
    write_omitted(sites.size() - shown, "more stack");
  }

  void write_sites() {
    using Site = const JoinedSite&;
    sites_ = stacks_.join_sites(view_.leftovers);
    const HeapAmounts& total = heap_.total;
    const auto write_unfreed = [&](std::string_view title, Leftover leftover) {
      write_ranking(
          title,
          [&](Site site) {
            const HeapAmounts of = site.leftover == leftover ? site.amounts : HeapAmounts{};
            return std::pair(of.unfreed_bytes, of.unfreed_blocks);
          },
          [&](Site site) { return view_.unfreed_text(site.amounts); });
    };
    const auto allocated = [&](Site site) { return view_.allocated_text(site.amounts); };

    write_ranking(
        "Held at the peak", [](Site site) { return site.amounts.peak_bytes; },
        [&](Site site) {
          return fmt::format("{} ({})",
                             readable_bytes(static_cast<double>(site.amounts.peak_bytes)),
                             share_text(site.amounts.peak_bytes, total.peak_bytes));
        });
    write_ranking(
        "Most allocations", [](Site site) { return site.amounts.allocations; }, allocated);
    write_ranking(
        "Most bytes", [](Site site) { return site.amounts.allocated_bytes; }, allocated);
    write_ranking(
        "Most temporaries", [](Site site) { return site.amounts.temporaries; },
        [&](Site site) {
          return fmt::format("{} of {}", count_text(site.amounts.temporaries),
                             scale_.counted(site.amounts.allocations, "allocation"));
        });
    write_ranking(
        "Growth in the second half of the run, steadiest first",
        [&](Site site) {
          const bool counts =
              site.leftover == Leftover::leak && site.amounts.allocations > view_.profile.runs;
          return std::pair(counts ? steadiness(site) : 0, counts ? site.growth_bytes : 0);
        },
        [&](Site site) {
          return fmt::format("+{}, rising in {} of {} periods", scale_.bytes(site.growth_bytes),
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
  const Scale& scale_;
  ShortStacks stacks_;
  const HeapTextOptions& options_;
  const Terminal& terminal_;
  OutputFile& out_;
  Legend legend_;
  std::vector<JoinedSite> sites_;
};

}  // namespace

void write_heap_text(const HeapView& view, const HeapTextOptions& options, const Terminal& terminal,
                     OutputFile& out) {
  HeapText(view, options, terminal, out).write();
}

}  // namespace stint
