// A line on the terminal that shows that long work is going on.
#pragma once

#include <cstdint>
#include <string>
#include <thread>

namespace stint {

// Appears on standard error, if that is a terminal, once it has lived for a second. There is one at
// a time.
class Progress {
 public:
  explicit Progress(std::string activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

 private:
  std::jthread painter_;
};

// Says how far the present pass over the input has come.
void note_progress(std::uint64_t done, std::uint64_t whole);

// Erases the line for good, because output is about to appear.
void end_progress();

}  // namespace stint
