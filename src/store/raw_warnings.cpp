#include "store/raw_warnings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace stint {
namespace {

struct ProblemText {
  raw::Problem problem;
  const char* kind;
  const char* message;
};

constexpr auto kProblemTexts = std::to_array<ProblemText>({
    {raw::Problem::out_of_space, "out_of_space",
     "The recorder ran out of room, so later calls on new paths are missing; free space in "
     "/dev/shm, raise the file size limit or set STINT_TMPDIR."},
    {raw::Problem::unrecorded_thread, "unrecorded_thread",
     "Threads ran unrecorded because the recorder had no room for them."},
    {raw::Problem::unrecorded_process, "unrecorded_process",
     "Child processes ran unrecorded because they could not create their raw file."},
    {raw::Problem::unpatchable_module, "unpatchable_code",
     "The system refuses to make code writable, so some functions have no counts and are only "
     "sampled; build with `stint cc --no-patching`."},
    {raw::Problem::clock_went_back, "clock_went_back",
     "The clock stepped backwards, and those intervals count as zero; record with "
     "--clock-source monotonic."},
    {raw::Problem::end_without_begin, "end_without_begin",
     "The end of a scope matched no beginning on its thread, and closed nothing."},
    {raw::Problem::dropped_in_signal_handler, "dropped_in_signal_handler",
     "Events in signal handlers that interrupted the recorder were dropped."},
    {raw::Problem::shared_thread_state, "unrecorded_thread",
     "Tasks that clone() started in the program's own memory ran unrecorded."},
    {raw::Problem::cut_stack, "cut_stack",
     "Sampled stacks were over 512 frames deep or could not be unwound, so they lack their outer "
     "untimed frames."},
    {raw::Problem::merged_paths, "merged_paths",
     "There were over 4 million call paths, so the rest were merged by caller: their calls and "
     "self times are exact, but totals are estimates."},
    {raw::Problem::sandboxed, "sandboxed",
     "The program entered a seccomp sandbox that the recorder could not work in, so its recording "
     "ends there; switch the sandbox off to see the rest."},
    {raw::Problem::no_sampling_timer, "no_sampling_timer",
     "Threads could not be sampled because the system refused a timer; see `ulimit -i`."},
    {raw::Problem::lost_events, "lost_events", kLostEvents},
    {raw::Problem::unanswered_request, "unanswered_request",
     "The collector did not answer in time when the program asked for a snapshot, pause, resume or "
     "reset."},
    {raw::Problem::separate_namespace, "separate_namespace",
     "Libraries loaded with dlmopen or LD_AUDIT have a C library of their own, so their "
     "allocations and their hooks from -finstrument-functions are not counted."},
});

}  // namespace

void add_image_warnings(const raw::Image& image, std::vector<Warning>& warnings) {
  for (const ProblemText& text : kProblemTexts) {
    add_warning(warnings, text.kind, image.problems[static_cast<std::size_t>(text.problem)],
                text.message);
  }
}

void add_ending_warning(const raw::Session& session, std::vector<Warning>& warnings) {
  if (session.end == 0) {
    add_warning(warnings, "cut_short", 1,
                "The recording was not finished: the program is still running, or was killed "
                "together with its collector.");
  } else if (session.killing_signal != 0) {
    const char* name = sigabbrev_np(session.killing_signal);
    add_warning(
        warnings, "cut_short", 1,
        fmt::format("The program was killed by signal {}{}; the recording ends there.",
                    session.killing_signal, name != nullptr ? fmt::format(" (SIG{})", name) : ""));
  } else if (session.outcome == raw::Outcome::running) {
    add_warning(warnings, "cut_short", 1,
                "The program was killed or crashed; the recording ends there.");
  }
}

void add_profile_warnings(const raw::Session& session, Profile& profile) {
  constexpr std::uint64_t kHarmlessCutStacks = 2;
  std::uint64_t open_calls = 0;
  std::uint64_t samples = 0;
  for (const Thread& thread : profile.threads) {
    for (const Node& node : thread.nodes) {
      open_calls += node.open_calls;
      samples += node.samples;
    }
  }
  // A few instructions of start-up code have no unwind tables.
  std::erase_if(profile.warnings, [&](const Warning& warning) {
    return warning.kind == "cut_stack" && warning.count <= kHarmlessCutStacks + samples / 100;
  });
  add_warning(profile.warnings, "unclosed_frame", open_calls,
              "Calls were still open when their process ended, and count up to that moment.");
  const bool has_counts = std::ranges::any_of(profile.functions, &Function::counted);
  if (!has_counts && !profile.heap &&
      std::ranges::count(profile.warnings, "unpatchable_code", &Warning::kind) == 0) {
    add_warning(profile.warnings, "not_instrumented", 1,
                "The program has no hooks, so its calls were not counted. For exact counts, build "
                "it with stint cc, as in: stint cc gcc -O2 -g app.c");
  }
  if (session.clock_fell_back != 0) {
    add_warning(profile.warnings, "monotonic_clock", 1,
                "The cycle counter cannot be trusted on this machine, so the monotonic clock was "
                "used; timing costs more.");
  }
}

}  // namespace stint
