#include "cli/timeline_options.h"

#include <absl/strings/str_split.h>

#include <array>

#include "analysis/pattern.h"
#include "cli/typed_time.h"
#include "import/decimal.h"
#include "support/error.h"
#include "support/text.h"

namespace stint::cli {
namespace {

std::chrono::nanoseconds parse_duration(std::string_view option, std::string_view text) {
  // Longer ones would overflow in ticks.
  constexpr std::chrono::nanoseconds kLongest = std::chrono::years(10);
  const std::optional<TypedTime> time = parse_typed_time(text);
  if (!time || time->unit == Unit::ticks) {
    throw Error("{} {}: give a time with its unit, as in 50ms or 10s", option, printable(text));
  }
  return std::min(std::chrono::nanoseconds(time->amount), kLongest);
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  constexpr auto kUnits =
      std::to_array<std::pair<std::string_view, int>>({{"kB", 3}, {"KB", 3}, {"MB", 6}, {"GB", 9}});
  for (const auto& [unit, decimals] : kUnits) {
    if (!text.ends_with(unit)) continue;
    std::int64_t bytes = 0;
    if (parse_scaled(text.substr(0, text.size() - unit.size()), decimals, bytes) && bytes > 0) {
      return bytes;
    }
  }
  return std::nullopt;
}

void parse_kept(const std::string& limits, TimelineOptions& options) {
  const std::vector<std::string> parts = absl::StrSplit(limits, ',', absl::SkipEmpty());
  for (const std::string& limit : parts) {
    if (const auto bytes = parse_size(limit)) {
      options.kept_bytes = *bytes;
    } else if (const auto time = parse_typed_time(limit); time && time->unit == Unit::ns) {
      options.kept_time = parse_duration("--keep-last", limit);
    } else {
      throw Error("--keep-last {}: give a time, a size or both, as in 10s,200MB", printable(limit));
    }
  }
}

}  // namespace

std::vector<Option> timeline_options(TimelineSettings& settings) {
  const auto option = [](const char* name, Option::Target target, const char* help,
                         const char* value_name, const char* variable) {
    return Option{name, target, help, value_name, {}, variable};
  };
  return {
      option("--timeline", &settings.timeline, "Keep every event in order, not only their sums", "",
             "STINT_TIMELINE"),
      option("--keep-last", &settings.keep_last,
             "Be a flight recorder: keep only the latest events, as in 10s, 200MB or both", "LIMIT",
             "STINT_KEEP_LAST"),
      option("--save-when", &settings.save_when,
             "Save a numbered snapshot when this function or scope is --slower-than", "PATTERN",
             "STINT_SAVE_WHEN"),
      option("--slower-than", &settings.slower_than, "The limit for --save-when, as in 50ms",
             "TIME", "STINT_SLOWER_THAN"),
      option("--save-interval", &settings.save_interval,
             "The least time between snapshots that the program causes; 10s by default", "TIME",
             "STINT_SAVE_INTERVAL"),
      option("--paused", &settings.paused, "Record nothing until stint resume or STINT_RESUME()",
             "", "STINT_PAUSED"),
  };
}

TimelineOptions parse_timeline_settings(const TimelineSettings& settings) {
  if (settings.save_when.empty() != settings.slower_than.empty()) {
    throw Error("--save-when and --slower-than go together: --save-when NAME --slower-than 50ms");
  }
  TimelineOptions options;
  options.starts_paused = settings.paused;
  options.save_interval = parse_duration("--save-interval", settings.save_interval);
  parse_kept(settings.keep_last, options);
  if (!settings.save_when.empty()) {
    options.slow_call = parse_duration("--slower-than", settings.slower_than);
    options.is_watched = [pattern = settings.save_when](std::string_view name) {
      return matches_name({&pattern, 1}, std::string(name));
    };
  }
  if (!settings.keep_last.empty() || (options.is_watched && !settings.timeline)) {
    options.mode = raw::TimelineMode::flight;
  } else if (settings.timeline) {
    options.mode = raw::TimelineMode::whole;
  }
  return options;
}

}  // namespace stint::cli
