#include "model/heap_history.h"

#include <algorithm>
#include <tuple>

namespace stint {
namespace {

constexpr std::size_t kMostCurvePoints = 512;
// Sizes are followed from their first block until there are this many, and then only common ones.
constexpr std::size_t kSizesFollowedFreely = 1024;
constexpr std::uint64_t kCommonSizeShare = 256;
// A moment is due when the run has grown by this fraction: twice within a growth period.
constexpr int kMomentSpacing = 4 * kGrowthPeriods;

double progress(const GrowthLog::Moment& moment, const GrowthLog::Moment& last) {
  const double by_count =
      static_cast<double>(moment.allocations) / static_cast<double>(last.allocations);
  if (last.time <= 0) return by_count;
  return (by_count + static_cast<double>(moment.time) / static_cast<double>(last.time)) / 2;
}

}  // namespace

std::vector<SizeCount> commonest(std::vector<SizeCount> sizes, std::size_t limit) {
  const auto end = sizes.begin() + static_cast<std::ptrdiff_t>(std::min(limit, sizes.size()));
  std::partial_sort(sizes.begin(), end, sizes.end(), [](SizeCount a, SizeCount b) {
    return std::tie(a.count, a.size) > std::tie(b.count, b.size);
  });
  sizes.erase(end, sizes.end());
  return sizes;
}

void LiveCurve::consider_following(std::uint64_t size, Size& entry) {
  entry.followed =
      followed_.size() < kSizesFollowedFreely || entry.count > allocations_ / kCommonSizeShare;
  if (entry.followed) followed_.push_back(size);
}

LiveCurve::Sample LiveCurve::sample(const HeapPoint& point) {
  Sample taken{point, {}};
  for (const std::uint64_t size : followed_)
    if (const std::uint64_t live = sizes_[size].live; live != 0) taken.live.push_back({size, live});
  return taken;
}

void LiveCurve::add(const HeapPoint& point) {
  samples_.push_back(sample(point));
  if (samples_.size() <= kMostCurvePoints) return;
  for (std::size_t i = 2; i < samples_.size(); i += 2) {
    std::uint64_t& highest = samples_[i].point.highest_bytes;
    highest = std::max(highest, samples_[i - 1].point.highest_bytes);
    samples_[i / 2] = std::move(samples_[i]);
  }
  samples_.resize(kMostCurvePoints / 2 + 1);
  spacing_ *= 2;
}

HeapHistory LiveCurve::history(const HeapPoint& last) {
  std::vector<SizeCount> counts;
  for (const std::uint64_t size : followed_) counts.push_back({size, sizes_[size].count});
  HeapHistory result;
  for (const SizeCount top : commonest(std::move(counts), kTopSizes))
    result.sizes.push_back(top.size);

  const auto append = [&](const Sample& taken) {
    HeapPoint& point = result.points.emplace_back(taken.point);
    for (const SizeCount live : taken.live)
      if (const auto top = std::ranges::find(result.sizes, live.size); top != result.sizes.end())
        point.size_bytes[top - result.sizes.begin()] = live.size * live.count;
  };
  std::ranges::for_each(samples_, append);
  if (last.calls != samples_.back().point.calls) append(sample(last));
  return result;
}

void GrowthLog::add(Moment moment, const LiveBytes& live) {
  // Taking a moment visits every site, which the allocations since the last must pay for.
  next_allocations_ = moment.allocations + 1 +
                      std::max<std::uint64_t>(moment.allocations / kMomentSpacing, live.size() / 8);
  next_time_ = moment.time + moment.time / kMomentSpacing;
  before_steps_.resize(live.size());
  after_steps_.resize(live.size());
  while (steps_.size() > 1 && progress(steps_[1], moment) <= 0.5) {
    steps_.front().apply_to(before_steps_);
    steps_.erase(steps_.begin());
  }
  Step& step = steps_.emplace_back(Step{moment, {}});
  for (std::uint32_t site = 0; site < live.size(); ++site) {
    if (live[site] != after_steps_[site]) step.changes.emplace_back(site, live[site]);
  }
  step.apply_to(after_steps_);
}

void GrowthLog::measure(Moment last, const LiveBytes& live, std::vector<HeapSite>& sites) const {
  if (last.allocations == 0) return;
  LiveBytes reached = before_steps_;
  reached.resize(sites.size());
  steps_.front().apply_to(reached);
  auto next = steps_.begin() + 1;
  const auto live_after = [&](unsigned periods) -> const LiveBytes& {
    const double wanted = 0.5 + 0.5 * periods / kGrowthPeriods;
    for (; next != steps_.end() && progress(*next, last) <= wanted; ++next) next->apply_to(reached);
    return periods == kGrowthPeriods ? live : reached;
  };
  LiveBytes before = live_after(0);
  const LiveBytes halfway = before;
  for (unsigned period = 0; period < kGrowthPeriods; ++period) {
    const LiveBytes& after = live_after(period + 1);
    for (std::size_t site = 0; site < sites.size(); ++site)
      if (after[site] > before[site]) sites[site].growth_periods |= 1U << period;
    before = after;
  }
  for (std::size_t site = 0; site < sites.size(); ++site)
    sites[site].growth_bytes = before[site] - std::min(before[site], halfway[site]);
}

}  // namespace stint
