#include "record/recording_writer.h"

#include "record/output_names.h"
#include "record/waiting/wait_observer.h"
#include "store/profile_file.h"
#include "store/raw_warnings.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/temporary_file.h"

namespace stint {
namespace {

// Beside the output, as the temporary folder is often in memory.
std::filesystem::path spool_folder(const RecordOptions& options, pid_t pid) {
  const std::string output = options.output.value_or("");
  if (!options.output || std::filesystem::is_other(output)) return temporary_folder();
  return std::filesystem::absolute(output.empty() ? "file" : name_for_process(output, pid))
      .parent_path();
}

}  // namespace

RecordingWriter::RecordingWriter(Session& session, const RecordOptions& options)
    : session_(session), options_(options) {
  if (options.heap) heap_.emplace(session);
  if (session.header().timeline != raw::TimelineMode::off) {
    timeline_.emplace(session, spool_folder(options, session.header().pid));
  }
}

void RecordingWriter::with_reading(const std::function<void(Reading&)>& use) {
  std::optional<TimelineCollector::Capture> events;
  if (timeline_) events = timeline_->capture();
  const auto use_with = [&](RawHeaps* heaps) {
    Reading reading{std::move(events), RawRecording(session_.folder(), heaps)};
    use(reading);
  };
  if (!heap_) return use_with(nullptr);
  heap_->with_heaps([&](RawHeaps& heaps) { use_with(&heaps); });
}

Profile RecordingWriter::read(Reading& reading, std::optional<int> pid) const {
  Profile profile = reading.recording.read(pid);
  if (options_.filter) options_.filter(profile);
  if (reading.events) {
    add_warning(profile.warnings, "lost_events", reading.events->spooled.lost_words, kLostEvents);
  }
  return profile;
}

void RecordingWriter::write(const Profile& profile, Reading& reading, const std::string& path,
                            std::optional<int> pid) {
  OutputFile file(path);
  ChunkWriter chunks(file);
  write_profile(profile, chunks, [&] {
    if (reading.events)
      timeline_->write(*reading.events, *reading.recording.timeline(), pid, chunks);
  });
  file.commit();
}

void RecordingWriter::save(const Snapshot& snapshot) {
  const raw::Ticks time = session_.now();
  with_reading([&](Reading& reading) {
    refresh_observed_waits(session_.header());
    reading.recording.take_as_snapshot(time);
    Profile profile = read(reading);
    if (snapshot.cause) profile.warnings.insert(profile.warnings.begin(), *snapshot.cause);
    snapshot.on_captured();
    write(profile, reading, snapshot.path);
  });
}

// The figures are worth more than the events, so they do not fail with them.
void RecordingWriter::write_final(Profile& profile, Reading& reading, const std::string& path,
                                  std::optional<int> pid) {
  try {
    write(profile, reading, path, pid);
  } catch (const Error&) {
    if (!reading.events) throw;
    add_warning(profile.warnings, "lost_events", timeline_->give_up(*reading.events), kLostEvents);
    write(profile, reading, path, pid);
  }
  written_.insert(path);
}

void RecordingWriter::write_outputs(Profile& profile, Reading& reading,
                                    const Attendant& attendant) {
  const std::string output = options_.output.value_or("");
  attendant.add_warnings(profile.warnings);
  if (is_per_process(output)) {
    for (const int pid : reading.recording.pids()) {
      Profile part = read(reading, pid);
      attendant.add_warnings(part.warnings);
      write_final(part, reading, name_for_process(output, pid), pid);
    }
  } else if (!output.empty()) {
    write_final(profile, reading, output);
  } else {
    write_final(profile, reading,
                written_.empty() ? claim_new_name(options_.command.front()) : *written_.begin());
  }
}

RecordingWriter::Finished RecordingWriter::finish(const Attendant& attendant) {
  const Progress progress("saving");
  Finished finished;
  with_reading([&](Reading& reading) {
    finished.profile = read(reading);
    if (options_.output) write_outputs(finished.profile, reading, attendant);
    finished.source.emplace(std::move(reading));
  });
  return finished;
}

}  // namespace stint
