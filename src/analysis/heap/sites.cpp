#include "analysis/heap/sites.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <bit>

#include "analysis/pattern.h"
#include "support/error.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr FunctionId kUnlisted = std::numeric_limits<FunctionId>::max();

// Parts of the names of runtime functions whose blocks the program cannot or need not free.
bool keeps_blocks(const HeapFrame& frame) {
  static constexpr auto kKeepers = std::to_array<std::string_view>({"_doallocate",
                                                                    "setlocale",
                                                                    "atexit",
                                                                    "on_exit",
                                                                    "tzset",
                                                                    "localtime",
                                                                    "gmtime",
                                                                    "mktime",
                                                                    "ctime",
                                                                    "strftime",
                                                                    "setenv",
                                                                    "putenv",
                                                                    "dlerror",
                                                                    "gettext",
                                                                    "textdomain",
                                                                    "strerror",
                                                                    "strsignal",
                                                                    "getpw",
                                                                    "getgr",
                                                                    "gethostby",
                                                                    "nss_",
                                                                    "gconv",
                                                                    "setspecific",
                                                                    "register_atfork",
                                                                    "_Unwind_",
                                                                    "__cxa_get_globals",
                                                                    "sync_with_stdio",
                                                                    "ios_base::Init"});
  return file_name(frame.module).starts_with("ld-") ||
         std::ranges::any_of(kKeepers, [&](std::string_view part) {
           return frame.function.find(part) != std::string::npos;
         });
}

// By frame.
std::vector<FunctionId> listed_functions_of(const Profile& profile) {
  using Name = std::pair<std::string_view, std::string_view>;
  absl::flat_hash_map<Name, std::vector<FunctionId>> namesakes;
  for (FunctionId id = 0; id < profile.functions.size(); ++id)
    namesakes[{profile.functions[id].name, profile.functions[id].module}].push_back(id);

  std::vector<FunctionId> functions;
  for (const HeapFrame& frame : profile.heap->frames) {
    const auto found = namesakes.find({frame.function, frame.module});
    if (found == namesakes.end() || frame.kind == HeapFrame::Kind::inlined) {
      functions.push_back(kUnlisted);
      continue;
    }
    functions.push_back(*std::ranges::max_element(found->second, {}, [&](FunctionId id) {
      return profile.functions[id].file == frame.file;
    }));
  }
  return functions;
}

}  // namespace

bool is_runtime_module(std::string_view path) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"ld-", "libc.so", "libm.so", "libstdc++.so", "libgcc_s.so", "libc++.so", "libc++abi.so"});
  return std::ranges::any_of(
      kNames, [&](std::string_view name) { return file_name(path).starts_with(name); });
}

bool is_library_frame(const HeapFrame& frame) {
  return frame.file.starts_with("/usr/include/") || frame.file.starts_with("/usr/lib/") ||
         frame.file.find("/include/c++/") != std::string::npos || is_runtime_module(frame.module);
}

std::vector<std::string> parse_suppressions(std::string_view text, std::string_view path) {
  std::vector<std::string> patterns;
  std::size_t number = 0;
  for (absl::string_view line : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.front() == '#') continue;
    const bool is_leak = absl::ConsumePrefix(&line, "leak:");
    line = absl::StripAsciiWhitespace(line);
    const char* before = absl::ConsumePrefix(&line, "^") ? "" : "*";
    const char* after = absl::ConsumeSuffix(&line, "$") ? "" : "*";
    if (!is_leak || line.empty())
      throw Error("{}: line {}: expected leak:PATTERN, or a # comment", printable(path), number);
    // Only * is special: C++ names are full of brackets.
    patterns.push_back(before + absl::StrReplaceAll(line, {{"[", "\\["}, {"?", "\\?"}}) + after);
  }
  return patterns;
}

std::vector<Leftover> classify_leftovers(const Heap& heap,
                                         std::span<const std::string> suppressions) {
  struct Traits {
    bool only_runtime = true;
    bool kept = false;  // By the runtime's frames at the inner end.
    bool suppressed = false;
  };
  std::vector<Traits> frames;
  for (const HeapFrame& frame : heap.frames) {
    const bool runtime = is_runtime_module(frame.module);
    frames.push_back({runtime, runtime && keeps_blocks(frame),
                      matches_name(suppressions, frame.function) ||
                          matches_path(suppressions, frame.file) ||
                          matches_path(suppressions, frame.module)});
  }
  std::vector<Traits> stacks;
  for (const HeapStack& stack : heap.stacks) {
    const Traits outer = stack.parent == kNoStack ? Traits{} : stacks[stack.parent];
    const Traits own = frames[stack.frame];
    stacks.push_back({outer.only_runtime && own.only_runtime,
                      own.kept || (outer.kept && own.only_runtime),
                      outer.suppressed || own.suppressed});
  }
  std::vector<Leftover> leftovers;
  for (const HeapSite& site : heap.sites) {
    const Traits traits = site.stack == kNoStack ? Traits{false} : stacks[site.stack];
    if (traits.only_runtime || traits.kept) {
      leftovers.push_back(Leftover::runtime);
    } else {
      leftovers.push_back(traits.suppressed ? Leftover::suppressed : Leftover::leak);
    }
  }
  return leftovers;
}

// A cache may fill for much of the run, but a leak is still growing at the end.
unsigned steadiness(const HeapSite& site) {
  constexpr unsigned kStillGrowing = 2;
  const bool grew_last = site.growth_periods >> (kGrowthPeriods - 1) != 0;
  return site.growth_bytes == 0
             ? 0
             : std::popcount(site.growth_periods) + (grew_last ? kStillGrowing : 0);
}

std::vector<FunctionAllocations> allocations_by_function(const Profile& profile) {
  if (!profile.heap) return {};
  const Heap& heap = *profile.heap;
  const std::vector<FunctionId> listed = listed_functions_of(profile);
  std::vector<FunctionAllocations> functions(profile.functions.size());
  std::vector<const HeapSite*> counted_for(functions.size());
  for (const HeapSite& site : heap.sites) {
    bool is_innermost = true;
    for (StackId stack = site.stack; stack != kNoStack; stack = heap.stacks[stack].parent) {
      const FunctionId id = listed[heap.stacks[stack].frame];
      if (id == kUnlisted || std::exchange(counted_for[id], &site) == &site) continue;
      functions[id].total += site.amounts;
      if (std::exchange(is_innermost, false)) functions[id].self += site.amounts;
    }
  }
  return functions;
}

}  // namespace stint
