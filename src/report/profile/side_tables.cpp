// The small tables beside the main one: threads, processes, marks and counters.
#include <algorithm>
#include <utility>

#include "analysis/annotations.h"
#include "report/profile/views.h"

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
    for (const Node& node : thread->nodes) {
      facts.time += node.self;
      for (const Cost part : node.waiting) facts.waiting += part;
    }
  }
  return facts;
}

}  // namespace

Table groups_table(const Section& merged, const std::vector<std::vector<const Thread*>>& groups,
                   bool figures) {
  const auto facts = std::make_shared<std::vector<GroupFacts>>();
  for (const auto& group : groups) facts->push_back(facts_of(merged.profile, group));
  Table table{.columns = {}, .rows = facts->size()};
  const auto add = [&](const char* key, Format format, auto cell) {
    table.columns.push_back(column_of(facts, key, key, format, cell));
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
  if (!figures) return table;
  const Scale scale = merged.scale.single();
  add("thread_count", Format::number, [](Facts of) { return Cell{of.threads}; });
  add("start", scale.format(), [=](Facts of) { return scale.cost(of.start); });
  add("end", scale.format(), [=](Facts of) { return scale.cost(of.end); });
  add("total", scale.format(), [=](Facts of) { return scale.cost(of.time); });
  add("waiting", scale.format(), [=, known = merged.profile.has_waiting](Facts of) {
    return known ? scale.cost(of.waiting) : Cell{};
  });
  return table;
}

Table marks_table(const Section& section) {
  const auto marks = std::make_shared<std::vector<Mark>>(sum_marks(section.threads));
  return {{column_of(marks, "count", "Count", Format::number,
                     [&section](const Mark& mark) { return section.scale.count(mark.count); }),
           column_of(marks, "name", "Mark", Format::text,
                     [](const Mark& mark) { return Cell{std::string_view(mark.name)}; })},
          marks->size()};
}

Table counters_table(const Section& section) {
  const auto counters = std::make_shared<std::vector<Counter>>(sum_counters(section.threads));
  const auto value = [&](const char* key, const char* heading, double Counter::*field) {
    return column_of(counters, key, heading, Format::number,
                     [field](const Counter& counter) { return Cell{counter.*field}; });
  };
  return {
      {column_of(counters, "count", "Values", Format::number,
                 [&section](const Counter& of) { return section.scale.count(of.count); }),
       value("last", "Last", &Counter::last), value("min", "Min", &Counter::minimum),
       column_of(counters, "mean", "Mean", Format::number,
                 [](const Counter& of) { return Cell{of.sum / static_cast<double>(of.count)}; }),
       value("max", "Max", &Counter::maximum),
       column_of(counters, "name", "Counter", Format::text,
                 [](const Counter& of) { return Cell{std::string_view(of.name)}; })},
      counters->size()};
}

}  // namespace stint
