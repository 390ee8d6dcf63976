#include "analysis/figures.h"

#include <cmath>
#include <numeric>

namespace stint {
namespace {

constexpr double kDeviationsFor95Percent = 1.96;

bool is_drowned(Cost figure, Cost overhead, double uncertainty) {
  return overhead > figure && static_cast<double>(overhead) > uncertainty;
}

}  // namespace

std::string_view name_of(Timing timing) {
  constexpr std::array<std::string_view, 3> kNames = {"measured", "sampled", "mixed"};
  return kNames.at(static_cast<std::size_t>(timing));
}

double margin_of(double variance) { return kDeviationsFor95Percent * std::sqrt(variance); }

void Figures::add(const Figures& path, bool outermost) {
  timed_calls += path.timed_calls;
  open_calls += path.open_calls;
  self += path.self;
  overhead += path.overhead;
  estimated += path.estimated;
  samples += path.samples;
  self_variance += path.self_variance;
  for (std::size_t kind = 0; kind < kWaitKinds; ++kind) waiting[kind] += path.waiting[kind];
  demoted |= path.demoted;
  partial |= path.partial;
  if (!outermost) return;
  total += path.total;
  total_overhead += path.total_overhead;
  total_variance += path.total_variance;
  total_estimated |= path.total_estimated;
}

Cost Figures::all_waiting() const { return std::reduce(waiting.begin(), waiting.end()); }

Timing Figures::timing(const Function& function) const {
  const bool all_measured = estimated == 0 && !demoted;
  if (timed_calls > 0) return all_measured ? Timing::measured : Timing::mixed;
  // A frame that began before the recording, as in a forked child, is timed but is no call.
  return all_measured && function.counted && !total_estimated ? Timing::measured : Timing::sampled;
}

bool Figures::self_drowned() const { return is_drowned(self, overhead, self_uncertainty()); }

bool Figures::total_drowned() const {
  return is_drowned(total, total_overhead, total_uncertainty());
}

}  // namespace stint
