#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "analysis/figures.h"
#include "analysis/flat.h"
#include "analysis/paths.h"
#include "model/profile.h"

namespace stint {

// The callee's figures for the calls that one caller made. The total counts each stack once,
// however often the pair recurs in it. If it is `demoted`, its number of calls is unknown.
struct Edge : Figures {
  FunctionId caller = 0;
  FunctionId callee = 0;
  std::uint32_t caller_level = 0;  // As FlatRow::level.
  std::uint32_t callee_level = 0;
};

// Every direct call pair of `threads`, in order of first appearance. Roots have no edge.
// If `wanted` is given, only pairs with a function that it accepts.
std::vector<Edge> call_edges(Threads threads, Recursion recursion = Recursion::collapsed,
                             const std::function<bool(FunctionId)>& wanted = {});

inline std::vector<Edge> call_edges(const Profile& profile) {
  return call_edges(all_threads(profile));
}

}  // namespace stint
