// Reads a session's raw recording, with its heaps and events, and writes the run's files.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "record/control/attendant.h"
#include "record/heap_collector.h"
#include "record/options.h"
#include "record/session.h"
#include "record/timeline/timeline_collector.h"
#include "store/raw_recording.h"

namespace stint {

class RecordingWriter {
 public:
  // The recording at one moment.
  struct Reading {
    std::optional<TimelineCollector::Capture> events;
    RawRecording recording;
  };

  // Freeing the tables of names takes long, so they stay until the user has stopped waiting.
  struct Finished {
    Profile profile;
    std::optional<Reading> source;
  };

  // Starts taking in the heaps and events, if the run has any.
  RecordingWriter(Session& session, const RecordOptions& options);

  void save(const Snapshot& snapshot);
  // Writes the run's own files, with the attendant's warnings. A later call replaces them.
  Finished finish(const Attendant& attendant);
  Words written() const { return {written_.begin(), written_.end()}; }

 private:
  void with_reading(const std::function<void(Reading&)>& use);
  Profile read(Reading& reading, std::optional<int> pid = std::nullopt) const;
  void write(const Profile& profile, Reading& reading, const std::string& path,
             std::optional<int> pid = std::nullopt);
  void write_final(Profile& profile, Reading& reading, const std::string& path,
                   std::optional<int> pid = std::nullopt);
  void write_outputs(Profile& profile, Reading& reading, const Attendant& attendant);

  Session& session_;
  const RecordOptions& options_;
  std::optional<HeapCollector> heap_;
  std::optional<TimelineCollector> timeline_;
  std::set<std::string> written_;
};

}  // namespace stint
