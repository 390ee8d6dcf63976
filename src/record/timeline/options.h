#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include "format/raw.h"

namespace stint {

struct TimelineOptions {
  raw::TimelineMode mode = raw::TimelineMode::off;
  // What a flight recorder keeps: whichever ends first. Zero means no limit, and the usual size.
  std::chrono::nanoseconds kept_time{};
  std::uint64_t kept_bytes = 0;
  // If set, a call of a function or scope that it accepts saves a snapshot when it is slow.
  std::function<bool(std::string_view name)> is_watched;
  std::chrono::nanoseconds slow_call{};
  std::chrono::nanoseconds save_interval{};
  bool starts_paused = false;
};

// Sizes the rings to fit `folder` and this process's limits. `header` already has its clock.
void describe_timeline(const TimelineOptions& options, const std::filesystem::path& folder,
                       raw::Session& header);

}  // namespace stint
