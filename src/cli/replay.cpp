#include "report/events/replay.h"

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "cli/input.h"

namespace stint::cli {
namespace {

struct ReplayRequest {
  std::string file;
  InputOptions input;
  std::string output;
  ReplayOptions options;
};

int run_replay(const ReplayRequest& request) {
  check_not_input(request.output, request.file);
  OutputFile out(request.output);
  Input input(request.file, request.input, Input::Events::wanted);
  write_replay(input.profile(), input.trace(), request.options, out);
  out.commit();
  print_warnings(input.profile().warnings);
  return 0;
}

}  // namespace

Command replay_command() {
  const auto request = std::make_shared<ReplayRequest>();
  std::vector<Option> options = {
      {"FILE", &request->file, "A recorded timeline, or another tool's trace"},
      {"-o,--output", &request->output, "Write here instead of to standard output", "OUT"},
      {"--depth", &request->options.depth, "Show only this many levels of calls", "N"},
      {"--relative", &request->options.relative, "Count times from the start"},
  };
  std::ranges::move(input_options(request->input), std::back_inserter(options));
  return {.name = "replay",
          .summary = "List the calls in order, indented by depth",
          .example = "stint replay trace.json --from 1.5ms --to 2ms",
          .options = std::move(options),
          .run = [request] { return run_replay(*request); }};
}

}  // namespace stint::cli
