#include "analysis/heap/leaks.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "analysis/pattern.h"
#include "analysis/system_code.h"
#include "model/libraries.h"
#include "support/error.h"
#include "support/text.h"

namespace stint {
namespace {

// Parts of the names of runtime functions whose blocks the program cannot or need not free.
bool keeps_blocks(const HeapFrame& frame) {
  static const std::vector<std::string> keepers = absl::StrSplit(
      "_doallocate setlocale atexit on_exit tzset localtime gmtime mktime ctime strftime setenv "
      "putenv dlerror gettext textdomain strerror strsignal getpw getgr gethostby nss_ gconv "
      "setspecific register_atfork _Unwind_ __cxa_get_globals sync_with_stdio ios_base::Init",
      ' ');
  return file_name(frame.module).starts_with("ld-") ||
         std::ranges::any_of(keepers, [&](std::string_view part) {
           return frame.function.find(part) != std::string::npos;
         });
}

}  // namespace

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
    // The C++ library's reserve for exceptions, which -static-libstdc++ puts into the program.
    const bool is_reserve = frame.function == "_GLOBAL__sub_I_eh_alloc.cc";
    frames.push_back({runtime, is_reserve || (runtime && keeps_blocks(frame)),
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

}  // namespace stint
