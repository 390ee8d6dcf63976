// Where a run's files go.
#pragma once

#include <string>
#include <string_view>

namespace stint {

inline bool is_per_process(std::string_view pattern) {
  return pattern.find("%p") != std::string_view::npos;
}

std::string name_for_process(std::string_view pattern, int pid);

// Under a cluster's launcher, the rank goes in place of %r, or else before the extension, so that
// ranks never share a file. Devices keep their name.
std::string name_for_rank(const std::string& pattern);

// Creates an empty file in the current folder, named after the program, and unlike any there.
std::string claim_new_name(const std::string& program);

// Likewise, but named after the run's file if it has one: app.snapshot-1.stint. `number` is the
// last one that was given.
std::string claim_snapshot_name(const std::string& output, const std::string& program,
                                unsigned& number);

// Throws now if the collector could not write the file later, or if it is the program. An empty
// pattern means the current folder.
void check_destination(const std::string& pattern, const std::string& program);

}  // namespace stint
