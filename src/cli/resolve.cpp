#include <unistd.h>

#include <functional>
#include <memory>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/input_formats.h"
#include "cli/late_names.h"
#include "record/session.h"
#include "store/chunks.h"
#include "store/profile_file.h"
#include "store/raw_recording.h"
#include "store/timeline/ring_copy.h"
#include "support/error.h"
#include "support/text.h"

namespace stint::cli {
namespace {

struct ResolveRequest {
  std::string file;
  std::vector<std::string> places;
  std::string output;
};

// `copy_rest` adds what the recording holds beside its profile.
void write_with_names(const ResolveRequest& request, Profile profile,
                      const std::function<void(ChunkWriter&)>& copy_rest, OutputFile& out) {
  if (profile.modules.empty()) {
    throw Error("{}: all its functions have names already", printable(request.file));
  }
  const std::size_t named = add_late_names(profile, request.places);
  if (named == 0) {
    throw Error("{}: found no symbols for the build of {} that ran; name its file with --symbols",
                printable(request.file), printable(profile.modules.front().path));
  }
  ChunkWriter writer(out);
  write_profile(profile, writer, [&] { copy_rest(writer); });
  out.commit();
  fmt::print(stderr, "stint: named {}\n", counted(named, "frame"));
}

void resolve_raw(const ResolveRequest& request, const std::filesystem::path& path,
                 OutputFile& out) {
  const RingCopy rings = copy_rings(session_folder_of(path), DrainedPages::copied);
  RawRecording recording(path);
  const auto copy_events = [&](ChunkWriter& writer) {
    std::optional<Timeline>& timeline = recording.timeline();
    if (!timeline) return;
    rings.describe(*timeline);
    write_timeline(*timeline, writer);
    rings.write(*timeline, std::nullopt, writer);
  };
  write_with_names(request, recording.read(), copy_events, out);
}

void resolve_file(const ResolveRequest& request, OutputFile& out) {
  ByteStream stream(request.file);
  const WholeContent content = whole_content(request.file, stream);
  ChunkReader chunks(content.bytes, stream.name());
  Profile profile = read_profile(chunks);
  print_warnings(chunks.damage());
  const auto copy_rest = [&](ChunkWriter& writer) { copy_other_chunks(chunks, writer); };
  write_with_names(request, std::move(profile), copy_rest, out);
}

int run_resolve(const ResolveRequest& request) {
  if (request.output.empty()) throw Error("resolve needs -o OUT");
  check_not_input(request.output, request.file);
  for (const std::string& place : request.places) {
    if (access(place.c_str(), R_OK) != 0) throw errno_error(printable(place), "read");
    check_not_input(request.output, place);
  }
  OutputFile out(request.output);
  if (const auto path = locate_recording(request.file); is_raw_recording(path)) {
    resolve_raw(request, path, out);
  } else {
    resolve_file(request, out);
  }
  return 0;
}

}  // namespace

Command resolve_command() {
  const auto request = std::make_shared<ResolveRequest>();
  return {.name = "resolve",
          .summary = "Add names to a recording of a stripped program",
          .example = "stint resolve app.stint --symbols build/app -o named.stint",
          .options = {{"FILE", &request->file, "A recording"},
                      {"-s,--symbols", &request->places,
                       "An unstripped binary, a debug file, or a folder of them", "PATH"},
                      {"-o,--output", &request->output, "The recording to write", "OUT"}},
          .run = [request] { return run_resolve(*request); }};
}

}  // namespace stint::cli
