// The commands that act on a program while it is being recorded.
#include <fmt/format.h>

#include <climits>
#include <memory>

#include "cli/commands.h"
#include "record/control/channel.h"
#include "support/error.h"
#include "support/links.h"
#include "support/progress.h"
#include "support/text.h"

namespace stint::cli {
namespace {

struct ControlRequest {
  std::uint64_t pid = 0;
  std::string output;
};

int run_control(const ControlRequest& request, raw::RequestKind kind) {
  if (request.pid == 0 || request.pid > INT_MAX) throw Error("{} is no process id", request.pid);
  if (descriptor_named(request.output)) {
    throw Error("a snapshot is written by the program's collector; give -o a file");
  }
  const std::string path = ask_collector(static_cast<int>(request.pid), kind, request.output);
  end_progress();
  if (kind == raw::RequestKind::snapshot) fmt::print("{}\n", printable(path));
  return 0;
}

Command control_command(raw::RequestKind kind, const std::string& name, std::string summary) {
  const auto request = std::make_shared<ControlRequest>();
  std::vector<Option> options = {
      {"PID", &request->pid, "A process that is being recorded, or the stint run that started it"}};
  if (kind == raw::RequestKind::snapshot) {
    options.push_back({"-o,--output", &request->output,
                       "Write here, not to a numbered file beside the run's own", "OUT"});
  }
  return {.name = name,
          .summary = std::move(summary),
          .example = fmt::format("stint {} $(pidof server)", name),
          .options = std::move(options),
          .run = [request, kind] { return run_control(*request, kind); }};
}

}  // namespace

Command snapshot_command() {
  return control_command(raw::RequestKind::snapshot, "snapshot",
                         "Save what a running program has recorded so far");
}

Command pause_command() {
  return control_command(raw::RequestKind::pause, "pause", "Stop recording a running program");
}

Command resume_command() {
  return control_command(raw::RequestKind::resume, "resume", "Go on recording a paused program");
}

Command reset_command() {
  return control_command(raw::RequestKind::reset, "reset",
                         "Forget what a running program has recorded so far");
}

}  // namespace stint::cli
