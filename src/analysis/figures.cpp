#include "analysis/figures.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stint {
namespace {

constexpr double kDeviationsFor95Percent = 1.96;

// What no sample hit may still have run: at 95% confidence, for this many periods.
constexpr double kUnseenPeriods = 3;

bool is_drowned(Cost figure, Cost overhead, double uncertainty) {
  return overhead > figure && static_cast<double>(overhead) > uncertainty;
}

// What was divided by borrowed samples is as doubtful, in proportion, as what had its own.
double margin_with_borrowed(double variance, Cost estimate, Cost borrowed) {
  if (borrowed >= estimate) return margin_of(variance);
  return margin_of(variance) * static_cast<double>(estimate) /
         static_cast<double>(estimate - borrowed);
}

}  // namespace

std::string_view name_of(Timing timing) {
  constexpr std::array<std::string_view, 3> kNames = {"measured", "sampled", "mixed"};
  return kNames.at(static_cast<std::size_t>(timing));
}

double margin_of(double variance) { return kDeviationsFor95Percent * std::sqrt(variance); }

double variance_of(double margin) { return std::pow(margin / kDeviationsFor95Percent, 2); }

// The estimate is binomial. Two imagined misses keep a few samples that all agree from passing for
// certainty.
double sampling_variance(double estimate, std::uint64_t hits, std::uint64_t pool) {
  if (hits == 0) return 0;
  const auto count = static_cast<double>(hits);
  return estimate * estimate / count * (1 - count / (static_cast<double>(pool) + 2));
}

void Figures::add(const Figures& path, bool outermost) {
  timed_calls += path.timed_calls;
  open_calls += path.open_calls;
  self += path.self;
  overhead += path.overhead;
  estimated += path.estimated;
  samples += path.samples;
  self_variance += path.self_variance;
  borrowed += path.borrowed;
  sample_period = std::max(sample_period, path.sample_period);
  for (std::size_t kind = 0; kind < kWaitKinds; ++kind) waiting[kind] += path.waiting[kind];
  demoted |= path.demoted;
  partial |= path.partial;
  if (!outermost) return;
  total += path.total;
  total_overhead += path.total_overhead;
  total_samples += path.total_samples;
  total_variance += path.total_variance;
  total_borrowed += path.total_borrowed;
  total_estimated |= path.total_estimated;
}

Cost Figures::all_waiting() const { return std::reduce(waiting.begin(), waiting.end()); }

Timing Figures::timing(const Function& function) const {
  const bool all_measured = estimated == 0 && !demoted;
  if (timed_calls > 0) return all_measured ? Timing::measured : Timing::mixed;
  // A frame that began before the recording, as in a forked child, is timed but is no call.
  return all_measured && function.counted && !total_estimated ? Timing::measured : Timing::sampled;
}

double Figures::self_uncertainty() const {
  if (samples > 0) return margin_with_borrowed(self_variance, estimated, borrowed);
  return std::min(kUnseenPeriods * static_cast<double>(sample_period),
                  static_cast<double>(ceiling - self));
}

double Figures::total_uncertainty() const {
  return total_estimated && total_samples == 0
             ? self_uncertainty()
             : margin_with_borrowed(total_variance, total, total_borrowed);
}

bool Figures::self_drowned() const { return is_drowned(self, overhead, self_uncertainty()); }

bool Figures::total_drowned() const {
  return is_drowned(total, total_overhead, total_uncertainty());
}

}  // namespace stint
