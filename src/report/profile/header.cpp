#include "report/profile/header.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <numeric>
#include <set>

#include "report/wait_names.h"
#include "support/text.h"

namespace stint {
namespace {

std::string date_text(std::time_t seconds) {
  std::tm local{};
  std::array<char, 64> text{};
  if (localtime_r(&seconds, &local) == nullptr) return {};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T %Z", &local)};
}

std::string time_text(const Section& section) {
  const std::string split = waiting_text(section);
  return profiled_text(section) + (split.empty() ? "" : ": " + split);
}

std::string clock_text(const Calibration& calibration) {
  return fmt::format("the {} clock resolves {} and takes {} to read", calibration.clock_source,
                     readable_duration(calibration.resolution_ns),
                     readable_duration(calibration.clock_read_ns));
}

std::string overhead_text(const Section& merged, const Calibration& calibration) {
  const Figures& sum = merged.sum;
  const bool left_in = merged.options.uncorrected;
  if (sum.overhead == 0) return "none subtracted; " + clock_text(calibration);
  return fmt::format("{} ({}), {}; {}", merged.scale.text(sum.overhead),
                     share_text(sum.overhead, sum.self + (left_in ? 0 : sum.overhead)),
                     left_in ? "left in" : "subtracted", clock_text(calibration));
}

}  // namespace

std::string scope_text(const Section& merged) {
  const Profile& profile = merged.profile;
  std::set<std::uint32_t> processes;
  std::uint64_t threads = 0;
  for (const Thread* thread : merged.threads) {
    processes.insert(thread->process);
    threads += thread->merged;
  }
  std::uint64_t calls = 0;
  std::uint64_t functions = 0;
  for (const FlatRow& row : merged.flat) {
    if (merged.function(row.function).counted) calls += row.calls();
    if (row.level <= 1) ++functions;
  }
  const std::uint64_t runs = std::max(profile.runs, 1U);
  std::vector<std::string> parts;
  if (profile.date != 0) parts.push_back(date_text(profile.date));
  if (!profile.host.empty()) parts.push_back(profile.host);
  if (runs > 1) parts.push_back("mean of " + counted(runs, "run"));
  if (processes.size() / runs > 1) parts.push_back(counted(processes.size() / runs, "process"));
  parts.push_back(counted((threads + runs - 1) / runs, "thread"));
  parts.push_back(counted(functions, "function"));
  if (calls > 0) parts.push_back(counted(calls / runs, "call"));
  return fmt::to_string(fmt::join(parts, " · "));
}

std::string profiled_text(const Section& section) {
  const bool is_cpu = section.profile.clock == Clock::cpu;
  return section.scale.text(section.sum.self) + (is_cpu ? " of CPU time" : "");
}

std::string waiting_text(const Section& section) {
  const Figures& sum = section.sum;
  const Scale& scale = section.scale;
  const Cost waiting = sum.all_waiting();
  if (waiting == 0) return {};
  std::array<std::size_t, kWaitKinds> kinds{};
  std::iota(kinds.begin(), kinds.end(), 0);
  std::ranges::stable_sort(kinds, {}, [&](std::size_t kind) { return -sum.waiting.at(kind); });
  std::vector<std::string> causes;
  for (const std::size_t kind : kinds) {
    const Cost part = sum.waiting.at(kind);
    if (part <= waiting / 100) break;
    causes.emplace_back(kWaitNames.at(kind).label);
    if (part != waiting) causes.back() += ' ' + scale.text(part);
  }
  const std::string text =
      fmt::format("{} running, {} waiting", scale.text(sum.running()), scale.text(waiting));
  const bool unexplained = sum.waiting[static_cast<std::size_t>(WaitKind::other)] == waiting;
  return unexplained ? text : fmt::format("{} ({})", text, fmt::join(causes, ", "));
}

void write_header(const Section& merged, const Terminal& terminal, OutputFile& out) {
  const Profile& profile = merged.profile;
  if (!profile.command.empty()) terminal.write_title(out, profile.command);
  terminal.write_paragraph(out, "", scope_text(merged), Ink::faint, Ink::faint);
  out.write("\n");
  if (profile.elapsed > 0) {
    std::string elapsed = merged.scale.text(profile.elapsed);
    // Without a time base, the raw readings are all that places a trace in time.
    if (const auto span = timestamps_of(profile); span && profile.unit == Unit::ticks) {
      elapsed += fmt::format(", from {} to {}", span->first, span->second);
    }
    terminal.write_fact(out, "Elapsed", elapsed);
  }
  terminal.write_fact(out, "Profiled", time_text(merged));
  if (profile.calibration)
    terminal.write_fact(out, "Overhead", overhead_text(merged, *profile.calibration));
  if (!merged.options.share_of.empty()) {
    terminal.write_fact(
        out, "Shares",
        fmt::format("of {}, {}", merged.options.share_of, merged.scale.text(merged.whole)));
  }
}

void write_group_heading(const Section& section, const Terminal& terminal, OutputFile& out) {
  const Profile& profile = section.profile;
  const Thread& thread = *section.threads.front();
  const Process& process = process_of(profile, thread);
  const bool is_thread = section.options.grouping == Grouping::thread;
  std::vector<std::string> parts;
  if (is_thread) {
    parts.push_back(thread.merged > 1 ? counted(thread.merged, "thread")
                                      : fmt::format("Thread {}", thread.id));
    if (!thread.name.empty()) parts.push_back(thread.name);
  }
  if (!is_thread || profile.processes.size() > 1) {
    parts.push_back(fmt::format("{} {}", is_thread ? "process" : "Process", process.id));
    if (process.rank) parts.push_back(fmt::format("rank {}", *process.rank));
    if (profile.runs > 1) parts.push_back(fmt::format("run {}", process.run + 1));
    if (!process.host.empty() && process.host != profile.host) parts.push_back(process.host);
    if (!process.command.empty()) parts.push_back(process.command);
  }
  terminal.write_title(out, fmt::to_string(fmt::join(parts, " · ")));
  terminal.write_paragraph(out, "", time_text(section), Ink::faint, Ink::faint);
}

}  // namespace stint
