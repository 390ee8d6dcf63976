// Changes that a user asks for before a profile is analysed.
#pragma once

#include <string>
#include <vector>

#include "analysis/pattern.h"
#include "model/profile.h"

namespace stint {

struct Exclusions {
  std::vector<std::string> functions = {};
  std::vector<std::string> files = {};
  std::vector<std::string> libraries = {};
  bool system_code = false;  // The system's libraries and headers, and the C++ library's templates.

  bool covers(const Function& function) const;
};

// Takes the excluded frames out of every stack. Their self time goes to the nearest caller that is
// left, and their callees become its callees. Time with no such caller gets a row of its own.
void exclude_frames(Profile& profile, const Exclusions& exclusions);

// Drops the lines of excluded functions, and charges excluded inlined code to the line that used
// it.
void exclude_lines(Profile& profile, const Exclusions& exclusions);

// Whether the thread matches by id or name, and its process by id or program. An empty list matches
// all.
bool thread_matches(const Profile& profile, const Thread& thread, Patterns threads,
                    Patterns processes);

// Keeps the threads that match.
void keep_threads(Profile& profile, Patterns threads, Patterns processes);

// Gives back to each self time the overhead that was taken off it.
void restore_overhead(Profile& profile);

}  // namespace stint
