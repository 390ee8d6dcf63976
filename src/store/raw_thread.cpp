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
      : context_(context),
        ref_(ref),
        record_(record),
        site_index_(context.image.empty_index(raw::BlockKind::sites, ref)),
        path_of_(context.image.empty_index(raw::BlockKind::nodes, ref)) {}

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
    join_calls_by_function();
    for (auto& [name, count] : marks_) {
      if (count > 0) result_.thread.marks.push_back({name, count});
    }
    return std::move(result_);
  }

 private:
  struct Site : raw::Site {
    NamedFrame frame;
    std::size_t calls = 0;  // For a timed one, an index into Thread::functions.
    double running = 0;
    double cost_of_folded_callees = 0;
  };

  struct SitedNode : raw::Node {
    Site* found_site;
  };

  template <typename Record, typename Visit>
  void for_each(raw::BlockKind kind, Visit visit) const {
    context_.image.for_each<Record>(kind, ref_, visit);
  }

  Site* find_site(raw::Ref ref) {
    const std::size_t index = site_index_.find(ref);
    return index != RecordIndex::kNone ? &sites_[index] : nullptr;
  }

  static bool is_timed(const raw::Site& site) {
    return site.kind == raw::SiteKind::function || site.kind == raw::SiteKind::scope;
  }

  static bool is_call(const Site& site) { return is_timed(site) && !site.frame.is_cold; }

  std::size_t add_calls(FunctionId function, std::uint64_t untimed) {
    context_.profile.functions[function].counted = true;
    result_.thread.functions.push_back({function, untimed, {}});
    return result_.thread.functions.size() - 1;
  }

  // A function has a site for each of its clones, and a counter while it is demoted.
  void join_calls_by_function() {
    std::vector<FunctionCalls>& all = result_.thread.functions;
    if (!std::ranges::is_sorted(all, {}, &FunctionCalls::function)) {
      std::ranges::sort(all, {}, &FunctionCalls::function);
    }
    std::vector<FunctionCalls> joined;
    joined.reserve(all.size());
    for (FunctionCalls& calls : all) {
      if (joined.empty() || joined.back().function != calls.function) {
        joined.push_back(std::move(calls));
      } else {
        joined.back().untimed += calls.untimed;
        joined.back().latency.add(calls.latency);
      }
    }
    all = std::move(joined);
    result_.has_every_call = true;
  }

  void describe_thread() {
    result_.ref = ref_;
    result_.lane = record_.lane;
    result_.end = record_.end != 0 ? record_.end : context_.end;
    Thread& thread = result_.thread;
    thread.id = record_.id;
    thread.name.assign(record_.name.data(), strnlen(record_.name.data(), record_.name.size()));
    thread.merged = std::max<std::uint64_t>(record_.merged, 1);
    thread.start = context_.since_start(record_.start);
    thread.end = std::max(thread.start, context_.since_start(result_.end));
  }

  void read_sites() {
    sites_.reserve(site_index_.room());
    for_each<raw::Site>(raw::BlockKind::sites, [&](raw::Ref ref, const raw::Site& record) {
      CodeFile* file = context_.file(record.module);
      if (file != nullptr && file->is_runtime_at(record.address)) return;
      site_index_.set(ref, sites_.size());
      Site& site = sites_.emplace_back(Site{record, {}});
      if (site.kind == raw::SiteKind::function || site.kind == raw::SiteKind::unwound) {
        site.frame = context_.names.function(file, site.address);
      } else if (site.kind == raw::SiteKind::scope) {
        site.frame.function = context_.names.scope(context_.image.text(site.name));
      } else if (site.kind == raw::SiteKind::mark) {
        marks_[std::string(context_.image.text(site.name))] += site.untimed;
      }
      if (file != nullptr && site.kind == raw::SiteKind::function) file->has_hooks = true;
      if (is_call(site)) site.calls = add_calls(site.frame.function, site.untimed);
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
          const NamedFrame frame = context_.names.function(file, demotion.address);
          if (!frame.is_cold) add_calls(frame.function, count);
        });
  }

  void read_histograms() {
    const auto in_ns = [&](raw::Ticks ticks) { return context_.ns(static_cast<double>(ticks)); };
    for (const auto& [ref, durations] : durations_by_site(context_.image, ref_)) {
      const Site* site = find_site(ref);
      if (site == nullptr || !is_call(*site)) continue;
      result_.thread.functions[site->calls].latency = durations.latency(in_ns);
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

  // Whatever hangs from the calibration's root finds no parent, and so is left out.
  void read_nodes() {
    paths().reserve(path_of_.room());
    nodes_.reserve(path_of_.room());
    std::uint32_t number = 0;
    for_each<raw::Node>(raw::BlockKind::nodes, [&](raw::Ref ref, const raw::Node& node) {
      ++number;
      Site* site = find_site(node.site);
      const std::size_t parent = path_of_.find(node.parent);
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
      path_of_.set(ref, paths().size());
      paths().push_back(path);
      nodes_.push_back({node, site});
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

  std::size_t current_path() {
    const std::size_t current = path_of_.find(record_.current);
    if (current != RawPath::kNone) return current;
    const auto left = std::ranges::find(paths(), record_.calibrating_in, &RawPath::number);
    return left != paths().end() ? left - paths().begin() : RawPath::kNone;
  }

  // The frames that were open get the time up to the end of the process.
  void close_open_frames() {
    const std::size_t current = current_path();
    if (current == RawPath::kNone) return;
    const raw::Ticks rest = context_.end > record_.last ? context_.end - record_.last : 0;
    nodes_[current].self += rest;
    result_.blocked_at_end = std::min(rest, blocked_within_last(rest));
    nodes_[current].blocked += result_.blocked_at_end;

    if (context_.image.header().exec_time != 0) return;  // They ended with the image.

    // A folded path shows a function fewer times than it is open; the innermost takes the rest.
    absl::flat_hash_map<Site*, std::size_t> innermost;
    for (std::size_t index = current; index != RawPath::kNone; index = paths()[index].parent) {
      Site* site = nodes_[index].found_site;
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
    const auto hook = static_cast<std::size_t>(nodes_[index].found_site->hook);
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
      nodes_[index].found_site->running += running_ticks(nodes_[index]);
      if (paths()[index].parent == RawPath::kNone) continue;
      const std::size_t caller = paths()[paths()[index].parent].timed;
      costs[index] += cost_of_calls(index, &raw::HookCost::inner);
      // A folded node's calls came from any of its caller's nodes.
      (nodes_[index].folded != 0 ? nodes_[caller].found_site->cost_of_folded_callees
                                 : costs[caller]) += cost_of_calls(index, &raw::HookCost::outer);
    }
    for (std::size_t index = 0; index < paths().size(); ++index) {
      const raw::Node& node = nodes_[index];
      const Site& site = *nodes_[index].found_site;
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
      const std::size_t index = path_of_.find(sample.node);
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
  std::vector<Site> sites_;
  RecordIndex site_index_;
  RecordIndex path_of_;
  std::vector<SitedNode> nodes_;  // Beside the paths.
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
