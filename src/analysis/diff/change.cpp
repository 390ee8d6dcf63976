#include "analysis/diff/change.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace stint {
namespace {

// Two-sided quantiles of Student's t for 1 to 6 degrees of freedom, and of the normal distribution.
// Beyond the table, t is within 2% of normal + tail / freedom.
struct Quantiles {
  std::array<double, 6> few;
  double normal;
  double tail;

  double student(double freedom) const {
    const auto whole = static_cast<std::size_t>(std::max(1.0, std::round(freedom)));
    return whole <= few.size() ? few.at(whole - 1) : normal + tail / freedom;
  }
};
constexpr Quantiles k95Percent = {{12.71, 4.30, 3.18, 2.78, 2.57, 2.45}, 1.96, 2.8};
constexpr Quantiles k99Percent = {{63.66, 9.92, 5.84, 4.60, 4.03, 3.71}, 2.58, 6.2};

// The means of one side, with the variance of the mean from two sources.
struct ReadingSummary {
  explicit ReadingSummary(std::span<const Reading> readings)
      : runs(static_cast<double>(readings.size())) {
    for (const Reading& reading : readings) {
      measured += reading.measured;
      steady += reading.steady;
      const double shrink = reading.measured > 0 ? reading.steady / reading.measured : 1;
      expected_variance += reading.variance * shrink * shrink / (runs * runs);
      bias += (reading.bias * shrink + reading.correction_bias) / runs;
    }
    measured /= runs;
    steady /= runs;
    if (readings.size() < 2) return;
    for (const Reading& reading : readings) {
      observed_variance += std::pow(reading.steady - steady, 2) / (runs * (runs - 1));
    }
  }

  double freedom_term() const { return std::pow(observed_variance, 2) / std::max(1.0, runs - 1); }

  double runs;
  double measured = 0;
  double steady = 0;
  double expected_variance = 0;
  double observed_variance = 0;
  double bias = 0;
};

}  // namespace

bool Change::significant() const { return known && std::abs(delta) > margin; }

double Change::percent() const {
  if (delta == 0) return 0;
  return before == 0 ? std::numeric_limits<double>::infinity() : 100 * delta / before;
}

Change compare_readings(std::span<const Reading> before, std::span<const Reading> after,
                        Confidence confidence) {
  const Quantiles& quantiles = confidence == Confidence::usual ? k95Percent : k99Percent;
  const ReadingSummary old_side(before);
  const ReadingSummary new_side(after);
  // The spread of the runs includes the expected noise, but a few runs can agree by chance.
  double noise =
      quantiles.normal * std::sqrt(old_side.expected_variance + new_side.expected_variance);
  if (const double observed = old_side.observed_variance + new_side.observed_variance;
      observed > 0) {
    const double freedom =
        observed * observed / (old_side.freedom_term() + new_side.freedom_term());
    noise = std::max(noise, quantiles.student(freedom) * std::sqrt(observed));
  }
  // Two recordings that are biased alike are mostly biased the same way.
  const auto [lesser, greater] = std::minmax(old_side.bias, new_side.bias);
  const double bias = greater - lesser / 2;
  const double scale = old_side.steady > 0 ? old_side.measured / old_side.steady : 1;
  return {old_side.measured, new_side.measured, (new_side.steady - old_side.steady) * scale,
          std::hypot(noise, bias) * scale, true};
}

}  // namespace stint
