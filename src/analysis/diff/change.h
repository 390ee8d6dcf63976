// One figure in two profiles, and whether its difference is more than noise.
#pragma once

#include <cstdint>
#include <span>

namespace stint {

// All are means for one run: counts, bytes, or times in the profiles' unit.
struct Change {
  double before = 0;  // As measured.
  double after = 0;
  // The difference, less what the machine's speed and load explain, on the scale of `before`.
  double delta = 0;
  double margin = 0;  // Noise alone would rarely give a larger `delta`.
  bool known = false;

  bool significant() const;
  // Infinite if there was nothing before.
  double percent() const;
};

// One figure in one run.
struct Reading {
  double measured = 0;
  double steady = 0;  // What it would have been on a machine of constant speed.
  // These two are on the scale of `measured`, and shrink with it.
  double variance = 0;         // What is known of its noise without repeating the run.
  double bias = 0;             // An error that repeats share, and so cannot show.
  double correction_bias = 0;  // Likewise, from the overhead taken off, which no load changes.
};

// Many figures are tested at once under `strict`, so it takes 99% confidence and not 95%.
enum class Confidence : std::uint8_t { usual, strict };

// Welch's test over the runs of each side. Neither may be empty.
Change compare_readings(std::span<const Reading> before, std::span<const Reading> after,
                        Confidence confidence);

inline Change exact_change(double before, double after) {
  return {before, after, after - before, 0, true};
}

}  // namespace stint
