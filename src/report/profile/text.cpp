#include "report/profile/text.h"

#include <algorithm>
#include <array>

#include "analysis/annotations.h"
#include "report/call_chain.h"
#include "report/heap/totals.h"
#include "report/profile/header.h"
#include "report/profile/spread_view.h"
#include "report/profile/views.h"
#include "report/warnings.h"
#include "support/text.h"

namespace stint {
namespace {

class TextReport {
 public:
  TextReport(const Terminal& terminal, OutputFile& out) : terminal_(terminal), out_(out) {}

  void write(const Section& merged) {
    warnings_ = report_warnings(merged);
    write_header(merged, terminal_, out_);
    if (merged.profile.heap) write_heap_totals(HeapView(merged.profile, {}), terminal_, out_);
    const bool only_spread = !merged.options.spread.empty();
    if (merged.options.grouping == Grouping::merged && !only_spread) write_section(merged);
    if (const auto spread = reported_spread(merged)) write_spread(*spread, merged, terminal_, out_);
    for (auto& group : thread_groups(merged.profile, merged.options.grouping)) {
      const Section section(merged, std::move(group));
      out_.write("\n");
      write_group_heading(section, terminal_, out_);
      write_section(section);
    }
    if (!legend_.empty() || !warnings_.empty()) out_.write("\n");
    write_legend(legend_, terminal_, out_);
    write_warnings(warnings_, terminal_, out_);
  }

 private:
  void write_section(const Section& section) {
    const Listing listing = chosen_listing(section, warnings_);
    out_.write("\n");
    if (listing.table.rows > 0) {
      legend_.merge(write_text(listing.table, terminal_, out_));
    } else {
      out_.write(section.flat.empty() ? "No calls or samples.\n" : "Nothing matches.\n");
    }
    write_omitted(section, listing);
    write_side_table(marks_table(section), section, "mark");
    write_side_table(counters_table(section), section, "counter");
    write_open_stacks(section);
  }

  void write_omitted(const Section& section, const Listing& listing) {
    constexpr std::array<std::string_view, 5> kNouns = {"more function", "more path", "more row",
                                                        "more edge", "more function"};
    if (listing.omitted == 0) return;
    std::string what =
        counted(listing.omitted, kNouns.at(static_cast<std::size_t>(section.options.view)));
    if (listing.omitted_self > 0 && section.whole > 0) {
      what += fmt::format(", with {} of the time", share_text(listing.omitted_self, section.whole));
    }
    write_cut(what);
  }

  void write_cut(std::string_view what) {
    terminal_.write_omitted(out_, what, "stint report --limit 0");
  }

  void write_side_table(Table table, const Section& section, std::string_view noun) {
    if (table.rows == 0) return;
    const std::size_t dropped = table.keep_first(section.options.limit);
    out_.write("\n");
    write_text(table, terminal_, out_);
    if (dropped > 0) write_cut(counted(dropped, fmt::format("more {}", noun)));
  }

  // After a crash, this says where the program was.
  void write_open_stacks(const Section& section) {
    constexpr std::size_t kStacks = 4;
    if (section.sum.open_calls == 0) return;
    std::vector<OpenStack> stacks = open_stacks(section.threads, kFramesInChain);
    const std::size_t found = stacks.size();
    if (section.options.limit != kNoLimit) stacks.resize(std::min(found, kStacks));
    out_.write("\n");
    for (const OpenStack& stack : stacks) {
      std::string chain = call_chain(section.profile, stack.innermost, stack.cut);
      if (stack.count > 1) chain += fmt::format(" (×{})", readable_count(stack.count));
      terminal_.write_paragraph(out_, "Still open  ", chain);
    }
    if (found > stacks.size()) write_cut(counted(found - stacks.size(), "more open stack"));
  }

  const Terminal& terminal_;
  OutputFile& out_;
  Legend legend_;
  std::vector<Warning> warnings_;
};

}  // namespace

void write_text_report(const Profile& profile, const ReportOptions& options,
                       const Terminal& terminal, OutputFile& out) {
  TextReport(terminal, out).write(Section(profile, options));
}

void write_summary(const Profile& profile, OutputFile& out) {
  constexpr std::size_t kSummaryRows = 10;
  write_text_report(profile, {.limit = kSummaryRows}, Terminal::of(out), out);
}

}  // namespace stint
