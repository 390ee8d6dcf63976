#include "store/raw_thread.h"

#include <algorithm>
#include <map>

#include "format/clock.h"
#include "store/raw_durations.h"

namespace stint {
namespace {

constexpr Cost kUsualSamplePeriod = 4'000'000;
// A sampled thread that was running would have been seen by then.
constexpr std::uint64_t kLongestUnsampledNs = 20'000'000;

class ThreadReader {
 public:
  ThreadReader(const ImageContext& context, raw::Ref ref, const raw::Thread& record)
      : context_(context), ref_(ref), record_(record) {}

  RawThread read() && {
    describe_thread();
    read_sites();
    read_inline_counts();
    read_histograms();
    read_gauges();
    read_nodes();
    if (record_.end == 0) close_open_frames();
    clamp_times();
    subtract_overhead();
    if (context_.image.header().sampled != 0) read_samples();
    for (auto& [function, calls] : calls_) result_.thread.functions.push_back(std::move(calls));
    for (auto& [name, count] : marks_) {
      if (count > 0) result_.thread.marks.push_back({name, count});
    }
    return std::move(result_);
  }

 private:
  struct Site : raw::Site {
    NamedFrame frame;
    double running = 0;
    double cost_of_folded_callees = 0;
  };

  template <typename Record, typename Visit>
  void for_each(raw::BlockKind kind, Visit visit) const {
    context_.image.for_each<Record>(kind, ref_, visit);
  }

  Site* find_site(raw::Ref ref) {
    const auto found = sites_.find(ref);
    return found != sites_.end() ? &found->second : nullptr;
  }

  static bool is_timed(const raw::Site& site) {
    return site.kind == raw::SiteKind::function || site.kind == raw::SiteKind::scope;
  }

  FunctionCalls& calls_of(FunctionId function) {
    context_.profile.functions[function].counted = true;
    return calls_.try_emplace(function, FunctionCalls{function, 0, {}}).first->second;
  }

  void describe_thread() {
    result_.ref = ref_;
    result_.lane = record_.lane;
    result_.end = record_.end != 0 ? record_.end : context_.end;
    Thread& thread = result_.thread;
    thread.process = static_cast<std::uint32_t>(context_.profile.processes.size());
    thread.id = record_.id;
    thread.name.assign(record_.name.data(), strnlen(record_.name.data(), record_.name.size()));
    thread.merged = std::max<std::uint64_t>(record_.merged, 1);
    thread.start = context_.since_start(record_.start);
    thread.end = std::max(thread.start, context_.since_start(result_.end));
  }

  void read_sites() {
    for_each<raw::Site>(raw::BlockKind::sites, [&](raw::Ref ref, const raw::Site& record) {
      CodeFile* file = context_.file(record.module);
      if (file != nullptr && file->is_runtime_at(record.address)) return;
      Site& site = sites_[ref] = {record, {}};
      if (site.kind == raw::SiteKind::function || site.kind == raw::SiteKind::unwound) {
        site.frame = context_.names.function(file, site.address);
      } else if (site.kind == raw::SiteKind::scope) {
        site.frame.function = context_.names.scope(context_.image.text(site.name));
      } else if (site.kind == raw::SiteKind::mark) {
        marks_[std::string(context_.image.text(site.name))] += site.untimed;
      }
      if (file != nullptr && site.kind == raw::SiteKind::function) file->has_hooks = true;
      if (is_timed(site)) calls_of(site.frame.function).untimed += site.untimed;
    });
  }

  void read_inline_counts() {
    context_.image.for_each<raw::Demotion>(
        raw::BlockKind::demotions, 0, [&](raw::Ref, const raw::Demotion& demotion) {
          const std::uint64_t count = context_.image.sum(ref_ + STINT_GS_COUNTERS +
                                                         demotion.counter * sizeof(std::uint64_t));
          if (count == 0) return;
          CodeFile* file = context_.file(demotion.module);
          if (file != nullptr) file->has_hooks = true;
          calls_of(context_.names.function(file, demotion.address).function).untimed += count;
        });
  }

  void read_histograms() {
    const auto in_ns = [&](raw::Ticks ticks) { return context_.ns(static_cast<double>(ticks)); };
    for (const auto& [ref, durations] : durations_by_site(context_.image, ref_)) {
      const Site* site = find_site(ref);
      if (site == nullptr || !is_timed(*site)) continue;
      calls_of(site->frame.function).latency.add(durations.latency(in_ns));
    }
  }

  void read_gauges() {
    for_each<raw::Gauge>(raw::BlockKind::gauges, [&](raw::Ref, const raw::Gauge& gauge) {
      const Site* site = find_site(gauge.site);
      if (site == nullptr || gauge.count == 0 ||
          gauge.last_time < context_.session.control.reset_at)
        return;
      result_.thread.counters.push_back({std::string(context_.image.text(site->name)), gauge.count,
                                         gauge.last, context_.since_start(gauge.last_time),
                                         gauge.minimum, gauge.maximum, gauge.sum});
    });
  }

  std::size_t find_path(raw::Ref ref) const {
    const auto found = path_of_.find(ref);
    return found != path_of_.end() ? found->second : RawPath::kNone;
  }

  // Whatever hangs from the calibration's root finds no parent, and so is left out.
  void read_nodes() {
    std::uint32_t number = 0;
    for_each<raw::Node>(raw::BlockKind::nodes, [&](raw::Ref ref, const raw::Node& node) {
      ++number;
      const Site* site = find_site(node.site);
      const std::size_t parent = find_path(node.parent);
      if (site == nullptr) return;
      const bool is_frame = is_timed(*site) || site->kind == raw::SiteKind::unwound;
      if (parent == RawPath::kNone ? site->kind != raw::SiteKind::root : !is_frame) return;

      RawPath path;
      path.ref = ref;
      path.number = number;
      path.hook = site->hook;
      path.kind = site->kind;
      path.frame = site->frame;
      path.parent = parent;
      path.timed = site->kind == raw::SiteKind::unwound ? paths()[parent].timed : paths().size();
      path.calls = node.calls;
      path_of_[ref] = paths().size();
      paths().push_back(path);
      nodes_.push_back(node);
      if (node.folded != 0) result_.folded_calls += node.calls;
    });
  }

  raw::Ticks blocked_within_last(raw::Ticks rest) const {
    if (record_.blocked_after_last != 0) return record_.blocked_after_last;
    if (context_.image.header().sampled != 0 &&
        rest > raw::ticks_from_ns(kLongestUnsampledNs, context_.session.ticks_per_second)) {
      return rest;
    }
    const auto& stretches = context_.waits.stretches;
    const auto seen = std::ranges::find(stretches, ref_, &ObservedStretch::thread);
    const bool is_current = seen != stretches.end() && seen->last == record_.last;
    return is_current ? seen->blocked_until(context_.end) : 0;
  }

  // The frames that were open get the time up to the end of the process.
  void close_open_frames() {
    const std::size_t current = find_path(record_.current);
    if (current == RawPath::kNone) return;
    const raw::Ticks rest = context_.end > record_.last ? context_.end - record_.last : 0;
    nodes_[current].self += rest;
    result_.blocked_at_end = std::min(rest, blocked_within_last(rest));
    nodes_[current].blocked += result_.blocked_at_end;

    if (context_.image.header().exec_time != 0) return;  // They ended with the image.

    // A folded path shows a function fewer times than it is open; the innermost takes the rest.
    absl::flat_hash_map<Site*, std::size_t> innermost;
    for (std::size_t index = current; index != RawPath::kNone; index = paths()[index].parent) {
      Site* site = find_site(nodes_[index].site);
      if (!is_timed(*site) || site->open == 0) continue;
      --site->open;
      paths()[index].open_calls = 1;
      innermost.try_emplace(site, index);
    }
    for (const auto& [site, index] : innermost) paths()[index].open_calls += site->open;
    for (RawPath& path : paths()) path.open_calls = std::min(path.open_calls, path.calls);
  }

  // See Baseline::adjust.
  void clamp_times() {
    for (raw::Node& node : nodes_) {
      for (raw::Ticks* time : {&node.self, &node.blocked}) {
        if (static_cast<std::int64_t>(*time) < 0) *time = 0;
      }
      node.blocked = std::min(node.blocked, node.self);
    }
  }

  double cost_of_calls(std::size_t index, raw::Ticks raw::HookCost::*part) {
    const auto& costs = context_.image.header().hook_costs;
    const auto hook = static_cast<std::size_t>(find_site(nodes_[index].site)->hook);
    if (hook >= costs.size() || costs[hook].calls == 0) return 0;
    return static_cast<double>(nodes_[index].calls) * static_cast<double>(costs[hook].*part) /
           static_cast<double>(costs[hook].calls);
  }

  static double running_ticks(const raw::Node& node) {
    return std::max(0.0, static_cast<double>(node.self) - static_cast<double>(node.blocked) -
                             static_cast<double>(node.preempted));
  }

  // Part of a call's cost falls inside it, and part on its caller.
  void subtract_overhead() {
    std::vector<double> costs(paths().size());
    for (std::size_t index = 0; index < paths().size(); ++index) {
      find_site(nodes_[index].site)->running += running_ticks(nodes_[index]);
      if (paths()[index].parent == RawPath::kNone) continue;
      const std::size_t caller = paths()[paths()[index].parent].timed;
      costs[index] += cost_of_calls(index, &raw::HookCost::inner);
      // A folded node's calls came from any of its caller's nodes.
      (nodes_[index].folded != 0 ? find_site(nodes_[caller].site)->cost_of_folded_callees
                                 : costs[caller]) += cost_of_calls(index, &raw::HookCost::outer);
    }
    for (std::size_t index = 0; index < paths().size(); ++index) {
      const raw::Node& node = nodes_[index];
      const Site& site = *find_site(node.site);
      const double running = running_ticks(node);
      const double shared = running > 0 ? site.cost_of_folded_callees * running / site.running : 0;
      const double cost = std::min(costs[index] + shared, running);
      RawPath& path = paths()[index];
      path.running = context_.ns(running - cost);
      path.overhead = context_.ns(cost + static_cast<double>(node.overhead));
      if (context_.session.cpu_clock != 0) continue;
      path.blocked = context_.ns(static_cast<double>(node.blocked));
      path.preempted = context_.ns(static_cast<double>(node.preempted));
    }
  }

  void read_samples() {
    std::map<std::size_t, Portion> by_path;
    double weight = 0;
    double count = 0;
    for_each<raw::Sample>(raw::BlockKind::samples, [&](raw::Ref, const raw::Sample& sample) {
      const std::size_t index = find_path(sample.node);
      if (index == RawPath::kNone || sample.count == 0) return;
      by_path[index].weight += static_cast<double>(sample.weight);
      by_path[index].samples += sample.count;
      weight += static_cast<double>(sample.weight);
      count += static_cast<double>(sample.count);
      context_.names.add_line_samples(context_.file(sample.module), sample.address, sample.count);
    });
    result_.thread.sample_period =
        std::max<Cost>(1, count > 0 ? context_.ns(weight / count) : kUsualSamplePeriod);

    for (auto& [index, portion] : by_path) add_running_portion(paths(), index, std::move(portion));
  }

  std::vector<RawPath>& paths() { return result_.paths; }

  const ImageContext& context_;
  raw::Ref ref_;
  const raw::Thread& record_;
  RawThread result_;
  absl::flat_hash_map<raw::Ref, Site> sites_;
  absl::flat_hash_map<raw::Ref, std::size_t> path_of_;
  std::vector<raw::Node> nodes_;  // Beside the paths.
  std::map<FunctionId, FunctionCalls> calls_;
  std::map<std::string, std::uint64_t> marks_;
};

}  // namespace

void add_running_portion(std::vector<RawPath>& paths, std::size_t index, Portion portion) {
  const std::size_t timed = paths[index].timed;
  for (; index != timed; index = paths[index].parent) portion.frames.push_back(paths[index].frame);
  std::ranges::reverse(portion.frames);
  paths[timed].running_portions.push_back(std::move(portion));
}

RawThread read_raw_thread(const ImageContext& context, raw::Ref ref, const raw::Thread& record) {
  return ThreadReader(context, ref, record).read();
}

}  // namespace stint
