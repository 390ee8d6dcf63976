// Decides whether a diff is a regression.
#pragma once

#include <string>
#include <vector>

#include "analysis/diff/diff.h"

namespace stint {

struct Gate {
  double percent = 0;
  std::vector<Measure> measures;       // Time if empty.
  std::vector<std::string> functions;  // Patterns; the whole run if empty.
};

struct Regression {
  std::string function;  // Empty for the whole run.
  Measure measure = Measure::time;
  Change change;
};

// What grew significantly, and by more than the gate allows. A gate that could never close, for
// lack of a measure or a function, throws Error.
std::vector<Regression> find_regressions(const Diff& diff, const Gate& gate);

}  // namespace stint
