#pragma once

#include <string_view>
#include <vector>

#include "import/json_stream.h"

namespace stint {

// The fields of an event, a sample or a stack frame in Chrome JSON. Writers disagree on what is a
// number and what is a string, so each is kept as its text, and is empty if absent.
struct ChromeEvent {
  std::string_view phase;
  std::string_view name;
  std::string_view category;
  std::string_view process;
  std::string_view thread;
  std::string_view time;
  std::string_view duration;
  std::string_view thread_duration;
  std::string_view id;
  std::string_view frame;
  std::string_view parent_frame;
  std::string_view weight;
  bool id_is_global = false;

  struct Argument {
    std::string_view key;
    std::string_view text;
    bool is_string = false;
  };
  std::vector<Argument> arguments;

  // Returns false for a syntax error. Those of a call are read only if `all_arguments`.
  bool read(JsonStream::Object& object, bool all_arguments);
  const Argument* argument(std::string_view key) const;
};

}  // namespace stint
