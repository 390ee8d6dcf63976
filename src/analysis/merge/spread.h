// Who among ranks or threads did the work, and who waited for them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/profile.h"

namespace stint {

// Over a merged profile's sources, or a recording's ranks. Without ranks, it is one member.
Spread spread_over_ranks(const Profile& profile);
// Threads of repeated runs are matched by their order.
Spread spread_over_threads(const Profile& profile);

// The member that computes most, if it does so by a clear margin over the mean. Totals cannot show
// it, since barriers make them equal.
std::optional<std::uint32_t> straggler_of(const Spread& spread);

class SpreadSum {
 public:
  // `ids` gives the sum's id for each function id of `spread`; if it is empty, they are the same.
  void add(Spread spread, std::span<const FunctionId> ids = {});
  // Members are sorted by rank, host and id, so the order of adding leaves no trace.
  Spread finish() &&;

 private:
  void add(Extremes& sum, const Extremes& extremes) const;

  Spread sum_;  // Its `functions` are indexed by id.
};

}  // namespace stint
