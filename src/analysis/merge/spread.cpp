#include "analysis/merge/spread.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "analysis/flat.h"
#include "analysis/thread_time.h"
#include "model/libraries.h"

namespace stint {
namespace {

constexpr double kStragglerOverMean = 1.05;

// What a frame's time counts as. A system frame counts as its caller does.
enum class Activity : std::uint8_t { compute, mpi, openmp, system };

Activity activity_of(const Function& function) {
  if (is_in_mpi(function)) return Activity::mpi;
  if (is_in_openmp_runtime(function)) return Activity::openmp;
  return is_in_c_library(function) ? Activity::system : Activity::compute;
}

class MemberSpreads {
 public:
  explicit MemberSpreads(const Profile& profile) : profile_(profile) {
    activities_.reserve(profile.functions.size());
    for (const Function& function : profile.functions) activities_.push_back(activity_of(function));
  }

  void add(Member member, Threads threads) {
    for (const Thread* thread : threads) split_time(*thread, member);
    Spread own;
    own.members.push_back(std::move(member));
    for (const FlatRow& row : flat_profile(threads)) {
      own.functions.push_back(
          {row.function, 1, {row.self, row.self, row.self}, {row.total, row.total, row.total}});
    }
    sum_.add(std::move(own));
  }

  Spread finish() && { return std::move(sum_).finish(); }

 private:
  void split_time(const Thread& thread, Member& member) const {
    std::vector<Activity> of_node;
    of_node.reserve(thread.nodes.size());
    for (const Node& node : thread.nodes) {
      const Activity outer = node.parent == kNoParent ? Activity::compute : of_node[node.parent];
      Activity own = activities_[node.function];
      // MPI uses many other libraries, but calls the program only through counted functions.
      if (own == Activity::system ||
          (outer == Activity::mpi && !profile_.functions[node.function].counted)) {
        own = outer;
      }
      of_node.push_back(own);
      if (own == Activity::compute) {
        member.compute += running_of(node);
        member.waiting += waiting_of(node);
      } else {
        (own == Activity::mpi ? member.mpi : member.openmp) += node.self;
      }
    }
  }

  const Profile& profile_;
  std::vector<Activity> activities_;
  SpreadSum sum_;
};

auto listing_order(const Member& member) {
  return std::tie(member.rank, member.host, member.id, member.name, member.compute, member.mpi,
                  member.openmp, member.waiting);
}

}  // namespace

Spread spread_over_ranks(const Profile& profile) {
  if (profile.spread) return *profile.spread;
  std::map<std::optional<std::uint32_t>, std::vector<const Thread*>> ranks;
  for (const Thread& thread : profile.threads) {
    ranks[profile.processes[thread.process].rank].push_back(&thread);
  }
  // Beside ranks, a process without one is their launcher.
  if (ranks.size() > 1) ranks.erase(std::nullopt);
  MemberSpreads spreads(profile);
  for (const auto& [rank, threads] : ranks) {
    const Process& first = profile.processes[threads.front()->process];
    spreads.add({first.host, rank, first.id, first.command}, threads);
  }
  return std::move(spreads).finish();
}

Spread spread_over_threads(const Profile& profile) {
  using Rank = std::optional<std::uint32_t>;
  std::map<std::pair<Rank, std::uint32_t>, std::size_t> seen_in_run;
  std::map<std::pair<Rank, std::size_t>, std::vector<const Thread*>> places;
  for (const Thread& thread : profile.threads) {
    const Process& process = profile.processes[thread.process];
    places[{process.rank, seen_in_run[{process.rank, process.run}]++}].push_back(&thread);
  }
  MemberSpreads spreads(profile);
  for (const auto& [place, threads] : places) {
    const Thread& first = *threads.front();
    spreads.add({profile.processes[first.process].host, place.first, first.id, first.name},
                threads);
  }
  return std::move(spreads).finish();
}

std::optional<std::uint32_t> straggler_of(const Spread& spread) {
  double mean = 0;
  for (const Member& member : spread.members) {
    mean += static_cast<double>(member.compute) / static_cast<double>(spread.members.size());
  }
  const auto most = std::ranges::max_element(spread.members, {}, &Member::compute);
  if (mean <= 0 || static_cast<double>(most->compute) < mean * kStragglerOverMean) {
    return std::nullopt;
  }
  return most - spread.members.begin();
}

void SpreadSum::add(Spread spread, std::span<const FunctionId> ids) {
  const auto first = static_cast<std::uint32_t>(sum_.members.size());
  std::ranges::move(spread.members, std::back_inserter(sum_.members));
  for (FunctionSpread& added : spread.functions) {
    if (!ids.empty()) added.function = ids[added.function];
    for (Extremes* extremes : {&added.self, &added.total}) {
      extremes->lowest += first;
      extremes->highest += first;
    }
    if (added.function >= sum_.functions.size()) sum_.functions.resize(added.function + 1);
    FunctionSpread& sum = sum_.functions[added.function];
    if (sum.members == 0) {
      sum = added;
    } else {
      sum.members += added.members;
      add(sum.self, added.self);
      add(sum.total, added.total);
    }
  }
}

void SpreadSum::add(Extremes& sum, const Extremes& extremes) const {
  const auto listed_before = [&](std::uint32_t a, std::uint32_t b) {
    return listing_order(sum_.members[a]) < listing_order(sum_.members[b]);
  };
  sum.sum += extremes.sum;
  if (extremes.minimum < sum.minimum ||
      (extremes.minimum == sum.minimum && listed_before(extremes.lowest, sum.lowest))) {
    sum.minimum = extremes.minimum;
    sum.lowest = extremes.lowest;
  }
  if (extremes.maximum > sum.maximum ||
      (extremes.maximum == sum.maximum && listed_before(extremes.highest, sum.highest))) {
    sum.maximum = extremes.maximum;
    sum.highest = extremes.highest;
  }
}

Spread SpreadSum::finish() && {
  std::vector<std::uint32_t> order(sum_.members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t old) { return listing_order(sum_.members[old]); });
  Spread sorted;
  std::vector<std::uint32_t> places(order.size());
  for (const std::uint32_t old : order) {
    places[old] = static_cast<std::uint32_t>(sorted.members.size());
    sorted.members.push_back(std::move(sum_.members[old]));
  }
  for (FunctionSpread& function : sum_.functions) {
    if (function.members == 0) continue;
    for (Extremes* extremes : {&function.self, &function.total}) {
      extremes->lowest = places[extremes->lowest];
      extremes->highest = places[extremes->highest];
    }
    sorted.functions.push_back(function);
  }
  return sorted;
}

}  // namespace stint
