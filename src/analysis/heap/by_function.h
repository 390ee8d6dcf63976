// The heap's figures for the rows of a flat profile.
#pragma once

#include <span>
#include <vector>

#include "analysis/flat.h"
#include "model/profile.h"

namespace stint {

struct FunctionAllocations {
  HeapAmounts total;  // With its callees. Recursion counts once.
  HeapAmounts self;   // Where no function with a row lies further in.
};

// For each of Profile::functions. Empty without a heap.
std::vector<FunctionAllocations> allocations_by_function(const Profile& profile,
                                                         std::span<const FlatRow> flat);

}  // namespace stint
