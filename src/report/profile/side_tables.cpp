// The small tables beside the main one: threads, processes, marks and counters.
#include <algorithm>
#include <utility>

#include "analysis/annotations.h"
#include "analysis/thread_time.h"
#include "report/profile/views.h"
#include "report/table/table_of.h"

namespace stint {
namespace {

struct GroupFacts {
  const Thread* first = nullptr;
  const Process* process = nullptr;
  std::uint64_t threads = 0;
  Cost start = first->start;
  Cost end = first->end;
  Cost time = 0;
  Cost waiting = 0;
};

GroupFacts facts_of(const Profile& profile, const std::vector<const Thread*>& group) {
  GroupFacts facts{group.front(), &process_of(profile, *group.front())};
  for (const Thread* thread : group) {
    facts.threads += thread->merged;
    facts.start = std::min(facts.start, thread->start);
    facts.end = std::max(facts.end, thread->end);
    facts.time += time_of(*thread);
    for (const Node& node : thread->nodes) facts.waiting += waiting_of(node);
  }
  return facts;
}

}  // namespace

Table groups_table(const Section& merged, const std::vector<std::vector<const Thread*>>& groups,
                   bool figures) {
  std::vector<GroupFacts> facts;
  facts.reserve(groups.size());
  for (const auto& group : groups) facts.push_back(facts_of(merged.profile, group));
  TableOf table(std::move(facts));
  const auto add = [&](const char* key, Format format, auto cell) {
    table.add(key, key, format, cell);
  };
  using Facts = const GroupFacts&;
  add("host", Format::text, [](Facts of) { return Cell{std::string_view(of.process->host)}; });
  add("run", Format::identifier, [](Facts of) { return Cell{std::uint64_t{of.process->run}}; });
  add("rank", Format::identifier,
      [](Facts of) { return of.process->rank ? Cell{std::uint64_t{*of.process->rank}} : Cell{}; });
  add("process", Format::identifier, [](Facts of) { return Cell{of.process->id}; });
  add("command", Format::text,
      [](Facts of) { return Cell{std::string_view(of.process->command)}; });
  if (merged.options.grouping != Grouping::process) {
    add("thread", Format::identifier, [](Facts of) { return Cell{of.first->id}; });
    add("thread_name", Format::text,
        [](Facts of) { return Cell{std::string_view(of.first->name)}; });
  }
  if (!figures) return table.table();
  const Scale scale = merged.scale.single();
  add("thread_count", Format::number, [](Facts of) { return Cell{of.threads}; });
  add("start", scale.format(), [=](Facts of) { return scale.cost(of.start); });
  add("end", scale.format(), [=](Facts of) { return scale.cost(of.end); });
  add("total", scale.format(), [=](Facts of) { return scale.cost(of.time); });
  add("waiting", scale.format(), [=, known = merged.profile.has_waiting](Facts of) {
    return known ? scale.cost(of.waiting) : Cell{};
  });
  return table.table();
}

Table marks_table(const Section& section) {
  using Of = const Mark&;
  return TableOf(sum_marks(section.threads))
      .add("count", "Count", Format::number, [&](Of of) { return section.scale.count(of.count); })
      .add("name", "Mark", Format::text, [](Of of) { return Cell{std::string_view(of.name)}; })
      .table();
}

Table counters_table(const Section& section) {
  using Of = const Counter&;
  return TableOf(sum_counters(section.threads))
      .add("count", "Values", Format::number, [&](Of of) { return section.scale.count(of.count); })
      .add("last", "Last", Format::number, [](Of of) { return Cell{of.last}; })
      .add("min", "Min", Format::number, [](Of of) { return Cell{of.minimum}; })
      .add("mean", "Mean", Format::number,
           [](Of of) { return Cell{of.sum / static_cast<double>(of.count)}; })
      .add("max", "Max", Format::number, [](Of of) { return Cell{of.maximum}; })
      .add("name", "Counter", Format::text, [](Of of) { return Cell{std::string_view(of.name)}; })
      .table();
}

}  // namespace stint
