// The one place where a FILE is opened and recognised. Every command reads through it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cli/command.h"
#include "model/damage.h"
#include "model/profile.h"

namespace stint {
class ByteStream;
class Trace;
}  // namespace stint

namespace stint::cli {

struct InputOptions {
  std::string format = "auto";
  std::string from;  // A time with its unit, as the user typed it; empty for the start.
  std::string to;
  std::vector<std::string> only_events;

  bool has_window() const { return !from.empty() || !to.empty(); }
};

// The options that say how to read FILE. They point into `options`.
std::vector<Option> input_options(InputOptions& options);

// A recording or another tool's trace, with its events if it has any.
class Input {
 public:
  // Keeping events can cost a pipe's content on disk, and the memory for the calls' details.
  enum class Events : std::uint8_t { unwanted, wanted };

  // "-" is standard input. Throws Error if nothing in it is usable.
  Input(const std::string& path, const InputOptions& options, Events events);
  ~Input();

  // What was lost or repaired is in its warnings.
  Profile& profile() { return profile_; }
  bool has_events() const { return trace_ != nullptr; }
  // The events inside the window. If there are none, throws an Error that says how to record them.
  Trace& trace();
  // The demoted functions, whose calls a window cannot count. Empty without a window.
  const std::vector<std::string>& uncounted() const { return uncounted_; }

  // For sums and verdicts, which a missing part would make wrong. Throws if the file is damaged.
  void require_whole() const;
  // If there is no heap, throws an Error that says why.
  void require_heap() const;

 private:
  std::unique_ptr<ByteStream> bytes_;
  std::unique_ptr<Trace> trace_;
  std::string name_;
  Provenance provenance_ = Provenance::recorded;
  Profile profile_;
  std::vector<std::string> uncounted_;
};

inline Profile load_profile(const std::string& path, const InputOptions& options) {
  return std::move(Input(path, options, Input::Events::unwanted).profile());
}

// For requests of heap figures. Throws if the options have a window.
void refuse_window_on_heap(const InputOptions& options);

// For commands whose output has no place for them.
void print_warnings(const std::vector<Warning>& warnings);

// Throws if writing `output` would replace `input`.
void check_not_input(const std::string& output, const std::string& input);

}  // namespace stint::cli
