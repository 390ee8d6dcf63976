// A small recording with one of each kind of figure.
#pragma once

#include "model/profile.h"

namespace stint {

inline Profile example_profile() {
  constexpr Cost kMs = 1'000'000;
  enum : FunctionId { main, parse, next, copy, save, tiny, rare };
  Profile profile;
  profile.clock = Clock::wall;
  profile.has_waiting = true;
  profile.command = "./app in.json";
  profile.host = "box";
  profile.elapsed = 1030 * kMs;
  profile.calibration = {"tsc", 2.5, 0.4, 10, 22, 20};
  profile.functions = {
      {"main", "/a/app", "/a/app.cpp", 90},
      {"void json::Parser<std::vector<char, std::allocator<char> > >::parse<true>(char const*)",
       "/a/app", "/a/json.h", 20},
      {"next_token(char const*&)", "/a/app", "/a/json.h", 8},
      {"memcpy", "/lib/libc.so.6", "", 0, FunctionKind::function, false},
      {"save", "/a/app", "/a/app.cpp", 70, FunctionKind::scope},
      {"tiny", "/a/app", "/a/app.cpp", 5, FunctionKind::scope},
      {"rare", "/a/app", "/a/app.cpp", 9}};
  profile.processes = {{"box", 41, profile.command, 0, std::nullopt}};

  Thread& thread = profile.threads.emplace_back();
  thread.id = 41;
  thread.name = "app";
  thread.sample_period = 4 * kMs;
  thread.nodes = {
      {kNoParent, main, 1, 1, 10 * kMs},
      {0, parse, 12, 0, 200 * kMs, 0, 200 * kMs, 50},
      {1, next, 4096, 0, 400 * kMs, 0, 400 * kMs, 100},
      {2, copy, 0, 0, 100 * kMs, 0, 100 * kMs, 25},
      {0, save, 2, 0, 288 * kMs, 0, 0, 0, {0, 40 * kMs, 200 * kMs, 0, 0}},
      {0, tiny, 1'000'000, 0, 2 * kMs, 20 * kMs},
  };
  thread.functions = {{next, 49'995'904, {}}, {save, 0, {}}, {rare, 7, {}}};
  thread.functions[0].latency.add(9, 4096);
  thread.functions[1].latency.add(88 * kMs);
  thread.functions[1].latency.add(200 * kMs);
  thread.marks = {{"frame", 60}};
  thread.counters = {{"queue", 4, 2, 0, 0, 9, 14}};
  profile.lines = {
      {next, {{"next_token", "/a/json.h", 10}}, 25},
      {next, {{"is_space(char)", "/a/text.h", 3}, {"next_token", "/a/json.h", 9}}, 50},
      {next, {{"is_space(char)", "/a/text.h", 3}, {"next_token", "/a/json.h", 12}}, 25}};
  return profile;
}

}  // namespace stint
