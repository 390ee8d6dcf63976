#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/flat.h"
#include "model/profile.h"
#include "report/profile/options.h"
#include "report/table/scale.h"

namespace stint {

// The threads that one table sums over, with what all its columns need. Tables point into it.
struct Section {
  // All threads, as a mean over the runs.
  Section(const Profile& source, const ReportOptions& wanted);
  // Threads of one process, and so of one run.
  Section(const Section& merged, std::vector<const Thread*> members);
  Section(const Section&) = delete;
  Section& operator=(const Section&) = delete;

  const Profile& profile;
  const ReportOptions& options;
  std::vector<const Thread*> threads;
  Scale scale;
  std::vector<FlatRow> flat;
  Figures sum;                      // Of `flat`, without totals.
  Cost whole = 0;                   // What shares are of.
  const Section* parent = nullptr;  // The merged section, if this is a part of it.

  bool lists(FunctionId function) const;
  const Function& function(FunctionId id) const { return profile.functions[id]; }

 private:
  void add_up(Cost elapsed);

  std::vector<bool> listed_;  // By function. These two are kept by the merged section.
  std::vector<bool> share_roots_;
};

// The threads of each process, or each thread alone; nothing for Grouping::merged.
std::vector<std::vector<const Thread*>> thread_groups(const Profile& profile, Grouping grouping);

// The earliest and latest timestamps of an imported trace.
std::optional<std::pair<std::int64_t, std::int64_t>> timestamps_of(const Profile& profile);

// The process of `thread`, or a blank one if the profile names none.
const Process& process_of(const Profile& profile, const Thread& thread);

}  // namespace stint
