#pragma once

#include <absl/container/flat_hash_map.h>
#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace stint {

// Another process's memory, read without stopping it.
class RemoteMemory {
 public:
  // Turns to a thread, since a process whose first thread has left cannot be read by its own id.
  // Forgets what was read before.
  void attach(pid_t thread);
  pid_t thread() const { return thread_; }

  // Gives fewer bytes if the rest cannot be read.
  std::vector<std::uint8_t> copy(std::uintptr_t address, std::size_t size) const;

  // Reads an aligned word, fetching each page once.
  bool read(std::uintptr_t address, std::uintptr_t& word);

 private:
  pid_t thread_ = 0;
  absl::flat_hash_map<std::uintptr_t, std::vector<std::uint8_t>> pages_;
};

}  // namespace stint
