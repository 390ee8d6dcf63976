#include "analysis/diff/side.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/flat.h"
#include "analysis/thread_time.h"

namespace stint {
namespace {

// The standard deviations that are assumed of a recording without repeats, as fractions.
constexpr double kNoiseOfFunction = 0.07;
constexpr double kNoiseOfRun = 0.03;
// Errors that repeats share: from layout in memory, from the correction, and from samples' skid.
constexpr double kBiasOfTime = 0.05;
constexpr double kBiasOfOverhead = 0.5;
constexpr double kBiasOfEstimate = 0.1;

Cost preempted_of(const Node& node) {
  return node.waiting[static_cast<std::size_t>(WaitKind::preempted)];
}

struct ThreadLoad {
  Cost busy = 0;     // Running or preempted.
  Cost outside = 0;  // Waiting, but not for another thread.
};

ThreadLoad load_of(const Thread& thread) {
  ThreadLoad load;
  for (const Node& node : thread.nodes) {
    load.busy += running_of(node) + preempted_of(node);
    for (const WaitKind kind : {WaitKind::sleep, WaitKind::io}) {
      load.outside += node.waiting[static_cast<std::size_t>(kind)];
    }
  }
  return load;
}

}  // namespace

DiffSide::DiffSide(const Profile& profile, std::vector<FunctionId> ids, std::size_t functions)
    : profile_(profile),
      ids_(std::move(ids)),
      unit_(std::pow(0.1, profile.decimals)),
      runs_(profile.runs),
      functions_(functions) {
  for (FunctionReadings& function : functions_) {
    for (auto* readings : {&function.self, &function.total, &function.calls}) {
      readings->resize(runs_.size());
    }
  }
  for (const Thread& thread : profile.threads) {
    runs_[profile.processes[thread.process].run].threads.push_back(&thread);
  }
  for (std::size_t index = 0; index < runs_.size(); ++index) read_run(index);
}

// Another tool's times are taken as given, and its samples as counts of random events.
Reading DiffSide::reading(double value, double noise, double overhead) const {
  if (!profile_.calibration) return {value, value, profile_.unit == Unit::samples ? value : 0};
  return {value, value, runs_.size() == 1 ? std::pow(noise * value, 2) : 0, kBiasOfTime * value,
          kBiasOfOverhead * overhead};
}

void DiffSide::read_run(std::size_t index) {
  Run& run = runs_[index];
  Cost start = std::numeric_limits<Cost>::max();
  Cost end = 0;
  std::vector<ThreadLoad> loads;
  Cost busiest = 0;
  for (const Thread* thread : run.threads) {
    start = std::min(start, thread->start);
    end = std::max(end, thread->end);
    busiest = std::max(busiest, loads.emplace_back(load_of(*thread)).busy);
  }
  for (const auto& [busy, outside] : loads) {
    run.busy += in_units(busy);
    // A thread that mostly sleeps, such as a timer's, holds up nobody.
    run.engaged += in_units(busy + (busy >= busiest / 10 ? outside : 0));
  }
  run.span = in_units(end - std::min(start, end));
  for (const FlatRow& row : flat_profile(run.threads)) {
    FunctionReadings& function = functions_[ids_[row.function]];
    function.function = &profile_.functions[row.function];
    function.demoted |= row.demoted;
    function.partial |= row.partial;
    Reading& self = function.self[index];
    Reading& total = function.total[index];
    self = reading(in_units(row.self), kNoiseOfFunction, in_units(row.overhead));
    total = reading(in_units(row.total), kNoiseOfFunction, in_units(row.total_overhead));
    if (profile_.calibration) {
      self.variance += row.self_variance;
      total.variance += row.total_variance;
      self.bias += kBiasOfEstimate * in_units(row.estimated);
      total.bias += row.total_estimated ? kBiasOfEstimate * total.measured : 0;
    }
    const auto calls = static_cast<double>(function.function->counted ? row.calls() : 0);
    function.calls[index] = {calls, calls};
    run.calls += calls;
    run.time += self.measured;
    run.overhead += in_units(row.overhead);
  }
}

void DiffSide::add_thread(const Thread& thread, JointPaths& joint, double PathChange::*self,
                          const DiffSide& other, RunPace& pace) const {
  std::vector<NodeId> paths;
  std::vector<std::size_t> frames;
  for (const Node& node : thread.nodes) {
    const bool is_root = node.parent == kNoParent;
    const FunctionId id = ids_[node.function];
    const NodeId path = joint.child(is_root ? kNoParent : paths[node.parent], id);
    paths.push_back(path);
    joint.paths[path].*self += in_units(node.self) / static_cast<double>(runs_.size());

    const bool timed = node.calls > 0 && !function(id).demoted && !other.function(id).demoted;
    frames.push_back(timed || is_root ? pace.frames.size() : frames[node.parent]);
    if (timed || is_root) pace.frames.push_back({path, timed ? node.calls : 0});
    pace.frames[frames.back()].running += in_units(running_of(node));
  }
}

std::vector<RunPace> DiffSide::add_paths(JointPaths& joint, double PathChange::*self,
                                         const DiffSide& other) const {
  std::vector<RunPace> paces;
  for (const Run& run : runs_) {
    const bool probed = profile_.probes.size() == runs_.size();
    const double probe = probed ? static_cast<double>(profile_.probes[paces.size()]) : 0;
    RunPace& pace = paces.emplace_back(RunPace{{}, run.calls, probe});
    for (const Thread* thread : run.threads) add_thread(*thread, joint, self, other, pace);
  }
  return paces;
}

double DiffSide::concurrency() const {
  double engaged = 0;
  double span = 0;
  for (const Run& run : runs_) {
    engaged += run.engaged;
    span += run.span;
  }
  return span > 0 ? std::max(engaged / span, 1.0) : 1;
}

void DiffSide::steady(const std::vector<double>& paces, bool without_preemption, JointPaths& joint,
                      double PathChange::*self) {
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    std::vector<Thread> copies(runs_[index].threads.size());
    std::vector<const Thread*> steadied;
    for (const Thread* thread : runs_[index].threads) {
      Thread& copy = copies[steadied.size()];
      steadied.push_back(&copy);
      copy.nodes = thread->nodes;
      std::vector<NodeId> paths;
      for (Node& node : copy.nodes) {
        const Cost preempted = preempted_of(node);
        const auto busy =
            static_cast<double>(running_of(node) + (without_preemption ? 0 : preempted));
        const Cost removed =
            std::llround(busy - busy / paces[index]) + (without_preemption ? preempted : 0);
        node.self -= removed;
        runs_[index].removed += in_units(removed);
        const NodeId parent = node.parent == kNoParent ? kNoParent : paths[node.parent];
        paths.push_back(joint.child(parent, ids_[node.function]));
        joint.paths[paths.back()].*self -= in_units(removed) / static_cast<double>(runs_.size());
      }
    }
    for (const FlatRow& row : flat_profile(steadied)) {
      functions_[ids_[row.function]].self[index].steady = in_units(row.self);
      functions_[ids_[row.function]].total[index].steady = in_units(row.total);
    }
  }
}

std::vector<Reading> DiffSide::time() const {
  std::vector<Reading> readings;
  for (const Run& run : runs_) {
    readings.push_back(reading(run.time, kNoiseOfRun, run.overhead));
    readings.back().steady -= run.removed;
  }
  return readings;
}

std::vector<Reading> DiffSide::elapsed() const {
  std::vector<Reading> readings;
  for (const Run& run : runs_) {
    // Threads that work side by side each bear a part of any delay.
    const auto share_among = [&](double time) {
      return run.span < time + run.overhead ? run.span / (time + run.overhead) : 1;
    };
    const double share = share_among(run.engaged);
    Reading& elapsed = readings.emplace_back(
        reading(run.span - share * run.overhead, kNoiseOfRun, share * run.overhead));
    elapsed.steady -= share * run.removed;
    // Whether one thread's sleep hid another's delay cannot be told from sums.
    const double doubt = (share_among(run.busy) - share) * run.removed;
    if (elapsed.steady > 0)
      elapsed.variance += std::pow(doubt * elapsed.measured / elapsed.steady, 2) / 2;
  }
  return readings;
}

std::vector<Reading> DiffSide::calls() const {
  std::vector<Reading> readings;
  for (const Run& run : runs_) readings.push_back({run.calls, run.calls});
  return readings;
}

}  // namespace stint
