#include "report/html/report.h"

#include "report/html/views.h"
#include "report/profile/header.h"
#include "support/text.h"

namespace stint {

std::string thread_title(const Profile& profile, const Thread& thread) {
  constexpr std::size_t kWidth = 48;
  std::string title =
      thread.merged > 1 ? counted(thread.merged, "thread") : fmt::format("Thread {}", thread.id);
  if (!thread.name.empty()) {
    // Importers give negative ids to tracks that are no threads.
    title = shorten(thread.name, kWidth) + (thread.id < 0 ? "" : " · " + title);
  }
  if (profile.processes.size() <= 1) return title;
  const Process& process = process_of(profile, thread);
  return process.rank ? fmt::format("{} · rank {}", title, *process.rank)
                      : fmt::format("{} · process {}", title, process.id);
}

void write_html_report(const Profile& profile, std::optional<TimelineSketch> timeline,
                       std::string_view file, const ReportOptions& options, OutputFile& out) {
  const Section section(profile, options);
  std::optional<HeapView> heap;
  std::vector<HeapOwner> owners;
  if (profile.heap) {
    heap.emplace(profile, std::span<const std::string>());
    owners = heap_owners(heap->heap, heap->leftovers);
  }
  const auto views = [&](Page& page) {
    write_summary_view(page, section,
                       heap ? heap_headlines(page, *heap, owners) : std::vector<Headline>());
    if (!section.flat.empty()) {
      write_flame_view(page, section);
      write_functions_view(page, section);
    }
    if (timeline && !(timeline->lanes.empty() && timeline->counters.empty())) {
      write_timeline_view(page, profile, *timeline);
    }
    if (heap) write_heap_view(page, *heap, owners);
  };
  write_page(profile.command.empty() ? file : profile.command, scope_text(section), views, out);
}

}  // namespace stint
