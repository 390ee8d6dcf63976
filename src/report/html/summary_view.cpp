#include <algorithm>

#include "analysis/annotations.h"
#include "analysis/findings.h"
#include "analysis/lines.h"
#include "report/call_chain.h"
#include "report/html/views.h"
#include "report/profile/cells.h"
#include "report/profile/header.h"
#include "report/profile/views.h"
#include "report/wait_names.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kSummaryFunctions = 10;
constexpr std::size_t kSideRows = 100;

// Words the findings.
class Headlines {
 public:
  Headlines(Page& page, const Section& section)
      : page_(page), section_(section), lines_(lines_by_function(section.profile)) {}

  std::vector<Headline> all() {
    const Findings found = find_findings(section_.profile, section_.threads, section_.flat);
    std::vector<Headline> items;
    for (const FlatRow* row : found.hottest) items.push_back(hot(*row, items.empty()));
    if (const FlatRow* row = found.waiter) {
      const bool leads = items.empty() || row->blocked() > found.hottest.front()->self;
      items.insert(leads ? items.begin() : items.end(), waiter(*row));
    }
    if (const FlatRow* row = found.heavy_branch) {
      const Cell total = total_cell(section_, *row);
      items.push_back({share(row->total, total.quality), name(*row),
                       "holds much of the run in what it calls",
                       cost_text(total) + calls_text(*row), "flame"});
    }
    if (found.outlier != nullptr) items.push_back(outlier(*found.outlier));
    if (const FlatRow* row = found.most_called) {
      const Cell total = total_cell(section_, *row);
      const Cell each = per_call_cell(section_, Row::of(*row), row->total, total.quality);
      items.push_back({millions(*row), name(*row), "is called most often",
                       count_text(*row) + (each.known() ? ", " + cost_text(each) + " each" : "")});
    }
    if (found.preempted > 0) {
      items.push_back({share(found.preempted, Quality::exact), std::nullopt,
                       "Threads were ready to run, but had no processor",
                       "The machine was busy, or the program has more threads than processors",
                       "functions"});
    }
    if (section_.sum.open_calls > 0) items.push_back(still_open());
    return items;
  }

 private:
  std::uint32_t name(const FlatRow& row) { return page_.name(section_.function(row.function)); }

  std::string share(Cost part, Quality quality) const {
    return share_text(part, section_.whole, quality);
  }

  std::string cost_text(const Cell& cell) const { return section_.scale.text(cell); }

  std::string count_text(const FlatRow& row) const {
    return section_.scale.counted(row.calls(), "call");
  }

  std::string calls_text(const FlatRow& row) const {
    return section_.function(row.function).counted ? " in " + count_text(row) : "";
  }

  std::string millions(const FlatRow& row) const {
    const double count = section_.scale.count(row.calls()).number() / 1e6;
    return fmt::format("{:.{}f} M", count, count < 100 ? 1 : 0);
  }

  Headline hot(const FlatRow& row, bool first) {
    const Cost running = row.running();
    const Quality quality = self_cell(section_, row).quality;
    std::string detail = cost_text(section_.scale.cost(running, quality)) + calls_text(row);
    if (const Function& function = section_.function(row.function);
        !function.counted && !function.module.empty()) {
      detail += fmt::format(" in {}", file_name(function.module));
    }
    if (const auto split = lines_.find(row.function); split != lines_.end()) {
      const SampledLine* hottest = nullptr;
      for (const CodePart& part : split->second.parts) {
        const SampledLine& line = part.lines.front();
        if (hottest == nullptr || line.samples > hottest->samples) hottest = &line;
      }
      if (hottest != nullptr && hottest->line > 0) {
        detail += fmt::format("; {} of its {} fell on {}:{}", readable_count(hottest->samples),
                              counted(split->second.samples, "sample"), file_name(hottest->file),
                              hottest->line);
      }
    }
    return {share(running, quality), name(row),
            first ? "runs longest in its own code" : "is also hot", detail};
  }

  Headline waiter(const FlatRow& row) {
    const auto causes = std::span(row.waiting).first(static_cast<std::size_t>(WaitKind::preempted));
    const auto kind = std::ranges::max_element(causes) - causes.begin();
    const std::string cause = kind == 0 ? "" : fmt::format(" ({})", kWaitNames.at(kind).label);
    return {share(row.blocked(), Quality::exact), name(row), "waits longest" + cause,
            fmt::format("{} blocked, of {} in the whole run", section_.scale.text(row.blocked()),
                        section_.scale.text(section_.sum.blocked()))};
  }

  Headline outlier(const FlatRow& row) {
    const Scale scale = section_.scale.single();
    const Cost median = row.latency.percentile(0.5);
    return {readable_count(row.latency.maximum / std::max<Cost>(median, 1)) + "×", name(row),
            "had a call far slower than usual",
            fmt::format("The slowest of {} took {}, and the median {}",
                        counted(row.latency.calls(), "timed call"), scale.text(row.latency.maximum),
                        scale.text(median))};
  }

  // After a crash, this says where the program was.
  Headline still_open() {
    const OpenStack stack = open_stacks(section_.threads, kFramesInChain).front();
    return {"Open", page_.name(section_.function(stack.innermost.back())),
            "had not returned when recording ended",
            call_chain(section_.profile, stack.innermost, stack.cut)};
  }

  Page& page_;
  const Section& section_;
  absl::flat_hash_map<FunctionId, FunctionLines> lines_;
};

std::vector<Fact> run_facts(const Section& section) {
  const Profile& profile = section.profile;
  const Scale& scale = section.scale;
  std::vector<Fact> facts;
  if (profile.elapsed > 0) {
    facts.push_back({"Elapsed", scale.text(profile.elapsed), "From the first event to the last"});
  }
  if (!section.flat.empty()) {
    const std::string split = waiting_text(section);
    facts.push_back(
        {"Profiled", profiled_text(section), split.empty() ? "Summed over threads" : split});
  }
  if (section.sum.overhead > 0) {
    facts.push_back({"Overhead", scale.text(section.sum.overhead),
                     section.options.uncorrected ? "The cost of timing, left in every figure"
                                                 : "The cost of timing, taken off every figure"});
  }
  if (profile.heap) {
    const HeapAmounts& total = profile.heap->total;
    facts.push_back({"Peak heap", readable_bytes(static_cast<double>(total.peak_bytes)),
                     scale.counted(total.allocations, "allocation") + " in all"});
  }
  return facts;
}

}  // namespace

void write_summary_view(Page& page, const Section& section, std::span<const Headline> of_heap) {
  page.view("summary", "Summary", [&] {
    std::vector<Headline> headlines = Headlines(page, section).all();
    headlines.insert(headlines.end(), of_heap.begin(), of_heap.end());
    std::ranges::stable_sort(headlines, std::greater(), &Headline::alarming);
    if (section.flat.empty() && !section.profile.heap) {
      headlines.push_back({"0", std::nullopt, "No calls or samples",
                           "To record functions, build with: stint cc COMPILER ARGS..."});
    }
    page.warnings(report_warnings(section));
    page.headlines(headlines);
    page.facts(run_facts(section));
    Table hottest = flat_listing(section).table;
    hottest.keep_first(kSummaryFunctions);
    if (hottest.rows > 0) page.block("table", "Most self time", [&] { page.table_field(hottest); });
    page.table("Marks", marks_table(section), kSideRows, BlockWidth::half);
    page.table("Counters", counters_table(section), kSideRows, BlockWidth::half);
  });
}

}  // namespace stint
