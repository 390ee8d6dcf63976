#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

#include "model/profile.h"

namespace stint {

enum class Timing : std::uint8_t { measured, sampled, mixed };

std::string_view name_of(Timing timing);

// Half the width of the 95% confidence interval of an estimate.
double margin_of(double variance);
double variance_of(double margin);

// Of an estimate that rests on `hits` out of `pool` samples.
double sampling_variance(double estimate, std::uint64_t hits, std::uint64_t pool);

// What is known of a set of call paths. Costs are the model's: sums over Profile::runs, not yet
// scaled by Profile::decimals.
struct Figures {
  std::uint64_t timed_calls = 0;
  std::uint64_t open_calls = 0;
  Cost self = 0;
  Cost total = 0;
  Cost overhead = 0;        // Already taken off `self`.
  Cost total_overhead = 0;  // Already taken off `total`.
  Cost estimated = 0;       // The part of `self` that samples apportioned.
  std::uint64_t samples = 0;
  std::uint64_t total_samples = 0;  // Those that an estimated `total` rests on.
  double self_variance = 0;         // From sampling.
  double total_variance = 0;
  // The parts of `estimated` and of an estimated `total` on paths with no sample of their own.
  Cost borrowed = 0;
  Cost total_borrowed = 0;
  Cost sample_period = 0;  // The longest, where samples had a say in `self`; otherwise 0.
  // What `self` cannot exceed: the time of a measured frame around it.
  Cost ceiling = std::numeric_limits<Cost>::max();
  std::array<Cost, kWaitKinds> waiting{};
  bool total_estimated = false;
  bool demoted = false;  // The function also had untimed calls, which belong to no path.
  bool partial = false;  // Nothing estimates those, so `self` and `total` leave them out.

  // A path that lies inside another of the set is not `outermost`: its total is already counted.
  void add(const Figures& path, bool outermost = true);

  Cost all_waiting() const;
  Cost preempted() const { return waiting[static_cast<std::size_t>(WaitKind::preempted)]; }
  Cost blocked() const { return all_waiting() - preempted(); }
  Cost running() const { return self - all_waiting(); }
  Timing timing(const Function& function) const;
  // Margins, or for a figure that no sample met, a bound on what was missed.
  double self_uncertainty() const;
  double total_uncertainty() const;
  // Whether more was taken off a figure than is left of it, so that calibration decides its size.
  bool self_drowned() const;
  bool total_drowned() const;
};

}  // namespace stint
