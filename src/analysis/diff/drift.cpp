#include "analysis/diff/drift.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace stint {
namespace {

// Ratios are handled as logarithms, so these are roughly fractions.
constexpr double kSameCalls = 0.01;
constexpr double kSamePace = 0.15;
constexpr double kSpreadOfSingleRuns = 0.15;
constexpr double kMostSpread = 0.3;
constexpr double kSmallestVote = 0.005;
// So that one function cannot outvote the rest, and pass its own change off as the machine's.
constexpr double kLargestVote = 1.0 / 3;
constexpr double kTiedVotes = 0.1;

struct PathMeans {
  PathMeans(const std::vector<RunPace>& runs, std::size_t paths) : running(paths), calls(paths) {
    const auto count = static_cast<double>(runs.size());
    for (const RunPace& run : runs) {
      all_calls += run.all_calls / count;
      probe += run.probe / count;
      for (const RunPace::Frame& frame : run.frames) {
        running[frame.path] += frame.running / count;
        calls[frame.path] += static_cast<double>(frame.calls) / count;
      }
    }
    all_running = std::reduce(running.begin(), running.end());
  }

  std::vector<double> running;
  std::vector<double> calls;
  double all_running = 0;
  double all_calls = 0;
  double probe = 0;
};

struct Vote {
  double slowdown;
  double weight;
  NodeId path;
};

std::vector<Vote> cast_votes(const PathMeans& before, const PathMeans& after) {
  std::vector<Vote> votes;
  for (NodeId path = 0; path < before.running.size(); ++path) {
    const double share = std::min(before.running[path] / before.all_running,
                                  after.running[path] / after.all_running);
    if (share >= kSmallestVote &&
        std::abs(after.calls[path] - before.calls[path]) <= kSameCalls * before.calls[path]) {
      votes.push_back({std::log(after.running[path] / before.running[path]),
                       std::min(share, kLargestVote), path});
    }
  }
  std::ranges::sort(votes, {}, &Vote::slowdown);
  return votes;
}

// The weighted median. Between two camps of about one size, the one nearer to `expected`.
double median_vote(const std::vector<Vote>& votes, double expected) {
  double all = 0;
  for (const Vote& vote : votes) all += vote.weight;
  std::optional<double> best;
  double below = 0;
  for (const Vote& vote : votes) {
    const bool middle =
        below <= all * (0.5 + kTiedVotes) && below + vote.weight >= all * (0.5 - kTiedVotes);
    if (middle && (!best || std::abs(vote.slowdown - expected) < std::abs(*best - expected))) {
      best = vote.slowdown;
    }
    below += vote.weight;
  }
  return best.value_or(expected);
}

std::vector<double> paces_of(const std::vector<RunPace>& runs, const std::vector<bool>& steady,
                             double usual) {
  std::vector<double> paces;
  for (const RunPace& run : runs) {
    double running = 0;
    for (const RunPace::Frame& frame : run.frames)
      running += steady[frame.path] ? frame.running : 0;
    paces.push_back(running > 0 ? running / usual : 1);
  }
  return paces;
}

double spread_of_paces(const std::vector<double>& paces) {
  if (paces.size() < 2) return kSpreadOfSingleRuns;
  const auto [fastest, slowest] = std::ranges::minmax(paces);
  return std::min(std::log(slowest / fastest), kMostSpread);
}

}  // namespace

Drift estimate_drift(const std::vector<RunPace>& before, const std::vector<RunPace>& after,
                     std::size_t paths) {
  Drift none{std::vector(before.size(), 1.0), std::vector(after.size(), 1.0)};
  const PathMeans old_means(before, paths);
  const PathMeans new_means(after, paths);
  if (old_means.all_running <= 0 || new_means.all_running <= 0) return none;
  const bool probed = old_means.probe > 0 && new_means.probe > 0;
  const double expected = probed ? std::log(new_means.probe / old_means.probe) : 0;

  const std::vector<Vote> votes = cast_votes(old_means, new_means);
  const double median = median_vote(votes, expected);
  std::vector<bool> steady(paths);
  double usual = 0;
  double now = 0;
  for (const Vote& vote : votes) {
    if (std::abs(vote.slowdown - median) > kSamePace) continue;
    steady[vote.path] = true;
    usual += old_means.running[vote.path];
    now += new_means.running[vote.path];
  }
  if (usual == 0) return none;
  Drift drift{paces_of(before, steady, usual), paces_of(after, steady, usual), now / usual};

  // Code that all got slower alike is the program's doing, unless the machine was seen to vary as
  // much: between the repeats, or in the probe.
  const double slowdown = std::log(drift.factor);
  const double spread = std::max(spread_of_paces(drift.before), spread_of_paces(drift.after));
  const bool plausible = slowdown >= std::min(expected, 0.0) - spread &&  //
                         slowdown <= std::max(expected, 0.0) + spread;
  // So is a run whose time follows its calls.
  const double more_calls = std::log((new_means.all_calls + 1) / (old_means.all_calls + 1));
  const double more_time = std::log(new_means.all_running / old_means.all_running) - slowdown;
  const bool hides_work = std::abs(more_calls) > kSameCalls && more_time / more_calls < 0.25 &&
                          slowdown / more_calls > 0.5;
  return plausible && !hides_work ? drift : none;
}

}  // namespace stint
