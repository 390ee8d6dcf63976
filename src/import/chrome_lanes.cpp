#include "import/chrome_lanes.h"

#include <algorithm>

#include "import/decimal.h"

namespace stint {
namespace {

// Spreadsheets and data frames write 7 as "7.0".
std::string_view plain_id(std::string_view text) {
  if (!text.ends_with(".0")) return text;
  const std::string_view whole = text.substr(0, text.size() - 2);
  return whole_text_as<std::int64_t>(whole) ? whole : text;
}

std::optional<std::int64_t> id_in(std::string_view text) {
  return whole_text_as<std::int64_t>(plain_id(text));
}

// Ids are too short to repay a call of memcmp.
bool same_id(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::ranges::mismatch(a, b).in1 == a.end();
}

}  // namespace

std::size_t ChromeLanes::of_thread(std::string_view pid, std::string_view tid) {
  if (latest_ != kNone && same_id(tid, latest_tid_) && same_id(pid, latest_pid_)) return latest_;
  ProcessLanes& owner = lanes_of(pid);
  const auto [entry, added] = owner.threads.try_emplace(plain_id(tid), lanes_.size());
  if (added) {
    // uftrace leaves out the tid of a process's first thread.
    const auto id = id_in(tid.empty() ? pid : tid);
    lanes_.push_back({owner.process, id.value_or(0), std::string(id ? "" : tid)});
  }
  latest_pid_ = pid;
  latest_tid_ = tid;
  return latest_ = entry->second;
}

std::size_t ChromeLanes::of_tasks(std::string_view pid) {
  ProcessLanes& owner = lanes_of(pid);
  if (owner.tasks == kNone) {
    owner.tasks = lanes_.size();
    lanes_.push_back({owner.process, 0, "", true});
  }
  return owner.tasks;
}

void ChromeLanes::name_thread(std::string_view pid, std::string_view tid, std::string_view name) {
  const std::size_t lane = of_thread(pid, tid);
  lanes_[lane].name = name;
}

void ChromeLanes::name_process(std::string_view pid, std::string_view name) {
  const std::uint32_t process = lanes_of(pid).process;
  processes_[process].command = name;
}

ChromeLanes::ProcessLanes& ChromeLanes::lanes_of(std::string_view pid) {
  const auto [entry, added] = by_pid_.try_emplace(plain_id(pid));
  if (added) {
    entry->second.process = static_cast<std::uint32_t>(processes_.size());
    Process& process = processes_.emplace_back();
    const auto id = id_in(pid);
    process.id = id.value_or(0);
    if (!id) process.command = pid;
  }
  return entry->second;
}

}  // namespace stint
