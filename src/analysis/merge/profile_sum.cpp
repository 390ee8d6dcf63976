#include "analysis/merge/profile_sum.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "support/error.h"

namespace stint {
namespace {

std::string_view measure_text(const Profile& profile) {
  if (profile.unit != Unit::ns) return name_of(profile.unit);
  constexpr std::array<std::string_view, 3> kClocks = {"ns", "ns of wall time", "ns of CPU time"};
  return kClocks.at(static_cast<std::size_t>(profile.clock));
}

void append_to_key(std::string& key, std::uint32_t number) {
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append_to_key(std::string& key, std::string_view text) {
  append_to_key(key, static_cast<std::uint32_t>(text.size()));
  key += text;
}

}  // namespace

void require_same_unit(const Profile& profile, const Profile& other, std::string_view other_name) {
  const bool clocks_known = profile.clock != Clock::unknown && other.clock != Clock::unknown;
  if (profile.unit != other.unit || (clocks_known && profile.clock != other.clock)) {
    throw Error("its unit is {}, but that of {} is {}", measure_text(profile), other_name,
                measure_text(other));
  }
}

std::vector<FunctionId> ProfileSum::add(Profile& profile) {
  add_facts(profile);
  std::vector<FunctionId> ids = add_functions(profile.functions);
  for (Thread& thread : profile.threads) {
    for (Node& node : thread.nodes) node.function = ids[node.function];
    for (FunctionCalls& calls : thread.functions) calls.function = ids[calls.function];
  }
  for (LineSamples& line : profile.lines) {
    line.function = ids[line.function];
    add_line(std::move(line));
  }
  for (const ModuleFile& module : profile.modules) {
    if (std::ranges::count(sum_.modules, module) == 0) sum_.modules.push_back(module);
  }
  for (const Warning& warning : profile.warnings) {
    add_warning(sum_.warnings, warning.kind, warning.count, warning.message);
  }
  if (profile.heap) (heap_ ? *heap_ : heap_.emplace()).add(*profile.heap);
  return ids;
}

void ProfileSum::add_facts(const Profile& profile) {
  if (std::exchange(empty_, false)) {
    sum_.unit = profile.unit;
    sum_.decimals = profile.decimals;
    sum_.clock = profile.clock;
    sum_.has_waiting = profile.has_waiting;
    sum_.command = profile.command;
    sum_.host = profile.host;
    sum_.date = profile.date;
    sum_.calibration = profile.calibration;
  }
  require_same_unit(profile, sum_, "the earlier files");
  if (profile.clock != sum_.clock) sum_.clock = Clock::unknown;
  sum_.has_waiting &= profile.has_waiting;
  if (profile.command != sum_.command) sum_.command.clear();
  if (profile.host != sum_.host) sum_.host.clear();
  sum_.date = std::min(sum_.date, profile.date);
  // Each recording is already corrected with its own. The worst one speaks for all.
  if (profile.calibration &&
      (!sum_.calibration || profile.calibration->call_ns > sum_.calibration->call_ns)) {
    sum_.calibration = profile.calibration;
  }
}

std::vector<FunctionId> ProfileSum::add_functions(std::vector<Function>& functions) {
  ++inputs_;
  std::vector<FunctionId> ids;
  ids.reserve(functions.size());
  std::string key;
  absl::flat_hash_map<FunctionId, std::uint32_t> namesakes;
  for (Function& function : functions) {
    key.clear();
    // Each host may have the program in another folder.
    for (const std::string_view text : {std::string_view(function.name), file_name(function.module),
                                        std::string_view(function.file)}) {
      append_to_key(key, text);
    }
    append_to_key(key, function.line * 2 + static_cast<std::uint32_t>(function.kind));
    auto entry = functions_.try_emplace(key, functions_.size());
    // Without debug info, statics of one name differ only in their order.
    if (!entry.second && last_input_[entry.first->second] == inputs_) {
      append_to_key(key, ++namesakes[entry.first->second]);
      entry = functions_.try_emplace(key, functions_.size());
    }
    const FunctionId id = ids.emplace_back(entry.first->second);
    if (entry.second) {
      sum_.functions.push_back(std::move(function));
      last_input_.push_back(inputs_);
      continue;
    }
    last_input_[id] = inputs_;
    Function& known = sum_.functions[id];
    known.counted &= function.counted;
    if (function.module < known.module) known.module = std::move(function.module);
  }
  return ids;
}

void ProfileSum::add_line(LineSamples&& line) {
  std::string key;
  append_to_key(key, line.function);
  for (const SourceLine& frame : line.inlined) {
    append_to_key(key, frame.function);
    append_to_key(key, frame.file);
    append_to_key(key, frame.line);
  }
  const auto [place, added] = lines_.try_emplace(std::move(key), lines_.size());
  if (added) {
    sum_.lines.push_back(std::move(line));
  } else {
    sum_.lines[place->second].samples += line.samples;
  }
}

Profile ProfileSum::finish() && {
  if (heap_) sum_.heap = std::move(*heap_).finish();
  return std::move(sum_);
}

void move_threads(Profile& from, Profile& to) {
  for (Thread& thread : from.threads) {
    thread.process += static_cast<std::uint32_t>(to.processes.size());
    to.threads.push_back(std::move(thread));
  }
  std::ranges::move(from.processes, std::back_inserter(to.processes));
}

void Repeats::add(Profile run) {
  Profile& all = sum_.profile();
  const std::uint32_t earlier = sum_.empty() ? 0 : all.runs;
  sum_.add(run);
  for (Process& process : run.processes) process.run += earlier;
  move_threads(run, all);
  all.runs = earlier + run.runs;
  all.elapsed += run.elapsed;
  all.probes.insert(all.probes.end(), run.probes.begin(), run.probes.end());
}

}  // namespace stint
