// The tables of a report. Each points into its section.
#pragma once

#include <vector>

#include "report/profile/rows.h"
#include "report/profile/section.h"

namespace stint {

Listing flat_listing(const Section& section);
Listing tree_listing(const Section& section);
Listing callers_listing(const Section& section);
Listing edges_listing(const Section& section);
// Adds to `warnings` if a source file is newer than the recording.
Listing lines_listing(const Section& section, std::vector<Warning>& warnings);

// The view that the options ask for, with the columns that they ask for.
Listing chosen_listing(const Section& section, std::vector<Warning>& warnings);

// Who each group of threads is: a process, or a thread and its process. With `figures`, also how
// its time went.
Table groups_table(const Section& merged, const std::vector<std::vector<const Thread*>>& groups,
                   bool figures);
Table marks_table(const Section& section);
Table counters_table(const Section& section);

// The profile's own, and those that its figures call for.
std::vector<Warning> report_warnings(const Section& merged);

}  // namespace stint
