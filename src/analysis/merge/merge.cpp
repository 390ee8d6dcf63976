#include "analysis/merge/merge.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"

namespace stint {
namespace {

constexpr std::uint64_t kMostCommonRuns = 1000;

void require_no_overflow(bool overflowed) {
  if (overflowed) throw Error("the sum of the times does not fit in 63 bits");
}

void multiply_cost(Cost& cost, Cost factor) {
  require_no_overflow(__builtin_mul_overflow(cost, factor, &cost));
}

void multiply_spread(Spread& spread, Cost factor) {
  for (Member& member : spread.members) {
    for (Cost* cost : {&member.compute, &member.mpi, &member.openmp, &member.waiting}) {
      multiply_cost(*cost, factor);
    }
  }
  for (FunctionSpread& function : spread.functions) {
    for (Extremes* of : {&function.self, &function.total}) {
      for (Cost* cost : {&of->minimum, &of->sum, &of->maximum}) multiply_cost(*cost, factor);
    }
  }
}

// The same means in more runs and more decimal places.
Profile rescaled(Profile profile, std::uint32_t runs, std::uint32_t decimals) {
  if (const std::uint32_t copies = runs / profile.runs; copies > 1) {
    Spread spread = spread_over_ranks(profile);
    multiply_spread(spread, copies);
    Repeats repeats;
    for (std::uint32_t copy = 0; copy < copies; ++copy) repeats.add(profile);
    std::vector<Warning> warnings = std::move(profile.warnings);
    profile = std::move(repeats).finish();
    profile.warnings = std::move(warnings);
    profile.spread = std::move(spread);
  }
  // Only weighted stacks have decimals, and they have nothing but self times.
  for (; profile.decimals < decimals; ++profile.decimals) {
    if (profile.spread) multiply_spread(*profile.spread, 10);
    for (Thread& thread : profile.threads) {
      multiply_cost(thread.sample_period, 10);
      for (Node& node : thread.nodes) {
        multiply_cost(node.self, 10);
        multiply_cost(node.estimated, 10);
      }
    }
  }
  return profile;
}

}  // namespace

void Merger::add(Profile profile) {
  if (!sum_.empty()) reach_common_scale(profile);
  add_on_scale(std::move(profile));
}

void Merger::reach_common_scale(Profile& profile) {
  const Profile& sum = sum_.profile();
  const std::uint64_t runs = std::lcm(std::uint64_t{sum.runs}, std::uint64_t{profile.runs});
  const std::uint32_t decimals = std::max(sum.decimals, profile.decimals);
  if (runs > kMostCommonRuns && sum.runs != profile.runs) {
    throw Error("its {} runs cannot be paired with the {} of the earlier files", profile.runs,
                sum.runs);
  }
  if (runs != sum.runs || decimals != sum.decimals) {
    Profile so_far = std::exchange(*this, Merger(paths_kept_apart_)).finish();
    add_on_scale(rescaled(std::move(so_far), static_cast<std::uint32_t>(runs), decimals));
  }
  profile = rescaled(std::move(profile), static_cast<std::uint32_t>(runs), decimals);
}

void Merger::add_on_scale(Profile profile) {
  for (const Thread& thread : profile.threads) {
    paths_ += 1 + thread.nodes.size();
    for (const Node& node : thread.nodes) {
      require_no_overflow(__builtin_add_overflow(time_, node.self, &time_));
    }
  }
  ++inputs_;
  inputs_with_heap_ += profile.heap ? 1 : 0;
  Spread spread = spread_over_ranks(profile);
  folded_ = folded_ || spread.folded || paths_ > paths_kept_apart_;
  spread_.add(std::move(spread), sum_.add(profile));

  Profile& sum = sum_.profile();
  sum.runs = profile.runs;
  sum.elapsed = std::max(sum.elapsed, profile.elapsed);  // Ranks run side by side.
  move_threads(profile, sum);
  if (folded_) fold_threads();
}

void Merger::fold_threads() {
  Profile& sum = sum_.profile();
  for (const Thread& thread : sum.threads) runs_[sum.processes[thread.process].run].add(thread);
  sum.threads.clear();
  sum.processes.clear();
}

Profile Merger::finish() && {
  Profile merged = std::move(sum_).finish();
  merged.spread = std::move(spread_).finish();
  merged.spread->folded = folded_;
  for (auto& [run, sum] : runs_) {
    Thread& thread = merged.threads.emplace_back(std::move(sum).finish());
    thread.process = static_cast<std::uint32_t>(merged.processes.size());
    thread.id = 0;
    thread.name = "all threads";
    merged.processes.push_back({merged.host, 0, "all processes", run, std::nullopt});
  }
  if (merged.heap) {
    add_warning(merged.warnings, "partial_heap", inputs_ - inputs_with_heap_,
                "A merged file had no heap data, so heap figures cover only the others.");
  }
  return merged;
}

}  // namespace stint
