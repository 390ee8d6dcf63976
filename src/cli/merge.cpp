#include "analysis/merge/merge.h"

#include <memory>

#include "cli/commands.h"
#include "cli/input.h"
#include "store/profile_file.h"
#include "support/error.h"
#include "support/text.h"

namespace stint::cli {
namespace {

struct MergeRequest {
  std::vector<std::string> files;
  std::string output;
  InputOptions input;
};

int run_merge(const MergeRequest& request) {
  if (request.output.empty()) throw Error("merge needs -o OUT");
  for (const std::string& file : request.files) check_not_input(request.output, file);
  OutputFile out(request.output);
  Merger merger;
  for (const std::string& file : request.files) {
    Input input(file, request.input, Input::Events::unwanted);
    input.require_whole();
    in_context(printable(file), [&] { merger.add(std::move(input.profile())); });
  }
  write_profile(std::move(merger).finish(), out);
  out.commit();
  return 0;
}

}  // namespace

Command merge_command() {
  const auto request = std::make_shared<MergeRequest>();
  std::vector<Option> options = {
      {"FILE", &request->files, "Recordings, earlier merges, or other tools' traces"},
      {"-o,--output", &request->output, "The recording to write", "OUT"},
  };
  add_group(options, "Input", input_options(request->input));
  return {.name = "merge",
          .summary = "Sum profiles, such as those of a cluster's ranks, into one",
          .example = "stint merge app.rank*.stint -o job.stint",
          .options = std::move(options),
          .run = [request] { return run_merge(*request); }};
}

}  // namespace stint::cli
