#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/name_table.h"
#include "model/profile.h"

namespace stint {

// Numbers the processes and threads of Chrome JSON, whose ids may be any text.
class ChromeLanes {
 public:
  // A thread, or all the asynchronous tasks of a process.
  struct Lane {
    std::uint32_t process = 0;
    std::int64_t id = 0;
    std::string name;
    bool holds_tasks = false;
  };

  std::size_t of_thread(std::string_view pid, std::string_view tid);
  std::size_t of_tasks(std::string_view pid);
  void name_thread(std::string_view pid, std::string_view tid, std::string_view name);
  void name_process(std::string_view pid, std::string_view name);

  const std::vector<Lane>& lanes() const { return lanes_; }
  const std::vector<Process>& processes() const { return processes_; }

 private:
  static constexpr std::size_t kNone = SIZE_MAX;

  struct ProcessLanes {
    std::uint32_t process = 0;
    TextMap<std::size_t> threads;
    std::size_t tasks = kNone;
  };

  ProcessLanes& lanes_of(std::string_view pid);

  std::vector<Lane> lanes_;
  std::vector<Process> processes_;
  TextMap<ProcessLanes> by_pid_;
  // Most events are on the same thread as the one before.
  std::string latest_pid_;
  std::string latest_tid_;
  std::size_t latest_ = kNone;
};

}  // namespace stint
