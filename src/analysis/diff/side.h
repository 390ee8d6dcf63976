// One of the two profiles of a diff, as readings for each of its runs.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/diff/diff.h"
#include "analysis/diff/drift.h"
#include "model/path_index.h"

namespace stint {

// The call paths of both sides.
struct JointPaths {
  std::vector<PathChange> paths;
  PathIndex index;

  NodeId child(NodeId parent, FunctionId function) { return index.child(paths, parent, function); }
};

class DiffSide {
 public:
  struct FunctionReadings {
    const Function* function = nullptr;  // Null if it did not run.
    std::vector<Reading> self;
    std::vector<Reading> total;
    std::vector<Reading> calls;
    bool demoted = false;
    bool partial = false;  // Some of its time is unknown.
  };

  // `ids` gives each function's number among the `functions` of both sides.
  DiffSide(const Profile& profile, std::vector<FunctionId> ids, std::size_t functions);

  // Adds to `self` of each path. A path sets the pace only if neither side demoted its function.
  std::vector<RunPace> add_paths(JointPaths& joint, double PathChange::*self,
                                 const DiffSide& other) const;
  // How many threads were at work at once, on average; at least 1.
  double concurrency() const;
  std::size_t threads() const { return runs_.front().threads.size(); }
  // Divides each run's running time by its pace, and may leave out the time it spent preempted.
  // What that removes also comes off `self` of each path.
  void steady(const std::vector<double>& paces, bool without_preemption, JointPaths& joint,
              double PathChange::*self);

  const FunctionReadings& function(FunctionId id) const { return functions_[id]; }
  std::vector<Reading> time() const;
  std::vector<Reading> elapsed() const;
  std::vector<Reading> calls() const;

 private:
  struct Run {
    std::vector<const Thread*> threads;
    double time = 0;
    double busy = 0;     // Running or preempted.
    double engaged = 0;  // Also sleeping or in I/O, for the threads that do the work.
    double removed = 0;  // From `time`, by steady().
    double overhead = 0;
    double span = 0;
    double calls = 0;
  };

  void read_run(std::size_t index);
  void add_thread(const Thread& thread, JointPaths& joint, double PathChange::*self,
                  const DiffSide& other, RunPace& pace) const;
  double in_units(Cost cost) const { return static_cast<double>(cost) * unit_; }
  Reading reading(double value, double noise, double overhead) const;

  const Profile& profile_;
  std::vector<FunctionId> ids_;
  double unit_;
  std::vector<Run> runs_;
  std::vector<FunctionReadings> functions_;
};

}  // namespace stint
