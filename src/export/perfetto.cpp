// Perfetto's Trace message, with one TrackEvent for each event.
#include <absl/container/flat_hash_map.h>

#include <protozero/pbf_writer.hpp>
#include <string>
#include <utility>
#include <vector>

#include "export/formats.h"
#include "export/tracks.h"
#include "support/text.h"

namespace stint {
namespace perfetto {
namespace {

using Message = protozero::pbf_writer;

constexpr int kPacket = 1;
enum PacketField : std::uint8_t {
  kTimestamp = 8,
  kSequenceId = 10,
  kTrackEvent = 11,
  kInternedData = 12,
  kSequenceFlags = 13,
  kTrackDescriptor = 60,
};
enum SequenceFlag : std::uint8_t { kStateCleared = 1, kNeedsState = 2 };
enum TrackField : std::uint8_t {
  kUuid = 1,
  kTrackName = 2,
  kProcess = 3,
  kThread = 4,
  kParentUuid = 5,
  kCounter = 8,
};
enum OwnerField : std::uint8_t { kPid = 1, kTid = 2, kThreadName = 5, kProcessName = 6 };
enum EventField : std::uint8_t {
  kAnnotation = 4,
  kEventType = 9,
  kNameIid = 10,
  kTrackUuid = 11,
  kEventName = 23,
  kCounterValue = 44,
};
enum EventType : std::uint8_t { kSliceBegin = 1, kSliceEnd = 2, kInstant = 3, kCounterEvent = 4 };
enum AnnotationField : std::uint8_t { kIntValue = 4, kStringValue = 6, kAnnotationName = 10 };
constexpr int kEventNames = 2;  // In InternedData.
enum InternedField : std::uint8_t { kIid = 1, kInternedName = 2 };

// Tracks are numbered from 1: threads, then processes, then counters.
class Writer final : public EventConsumer {
 public:
  Writer(const Profile& profile, OutputFile& out)
      : profile_(profile), out_(out), interned_(profile.functions.size()) {
    write_packet([](Message& packet) { packet.add_uint32(kSequenceFlags, kStateCleared); });
    const std::vector<Track> processes = process_tracks(profile);
    for (std::uint32_t index = 0; index < processes.size(); ++index) {
      write_track(process_uuid(index), [&](Message& track) {
        Message process(track, kProcess);
        process.add_int32(kPid, processes[index].id);
        if (!processes[index].name.empty()) process.add_string(kProcessName, processes[index].name);
      });
    }
    const std::vector<Track> threads = thread_tracks(profile);
    for (ThreadId index = 0; index < threads.size(); ++index) {
      write_track(index + 1, [&](Message& track) {
        Message thread(track, kThread);
        thread.add_int32(kPid, processes[profile.threads[index].process].id);
        thread.add_int32(kTid, threads[index].id);
        if (!threads[index].name.empty()) thread.add_string(kThreadName, threads[index].name);
      });
    }
  }

  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) override {
    if (!interned_[function]) intern(function);
    write_event(time, thread + 1, kSliceBegin, [&](Message& event) {
      event.add_uint64(kNameIid, function + 1);
      if (std::holds_alternative<std::monostate>(detail)) return;
      Message annotation(event, kAnnotation);
      annotation.add_string(kAnnotationName, "detail");
      if (const auto* number = std::get_if<std::int64_t>(&detail)) {
        annotation.add_int64(kIntValue, *number);
      } else {
        annotation.add_string(kStringValue, valid_utf8(std::get<std::string_view>(detail)));
      }
    });
  }

  void leave(ThreadId thread, Cost time, FunctionId /*function*/, Cost /*start*/,
             Ending /*ending*/) override {
    write_event(time, thread + 1, kSliceEnd, [](Message&) {});
  }

  void mark(ThreadId thread, Cost time, std::string_view name) override {
    write_event(time, thread + 1, kInstant,
                [&](Message& event) { event.add_string(kEventName, valid_utf8(name)); });
  }

  void counter(ThreadId thread, Cost time, std::string_view name, double value) override {
    const std::uint32_t process = profile_.threads[thread].process;
    const auto [entry, added] = counters_.try_emplace(
        {process, std::string(name)}, process_uuid(profile_.processes.size() + counters_.size()));
    if (added) {
      write_track(entry->second, [&](Message& track) {
        track.add_uint64(kParentUuid, process_uuid(process));
        track.add_string(kTrackName, valid_utf8(name));
        track.add_message(kCounter, std::string());
      });
    }
    write_event(time, entry->second, kCounterEvent,
                [&](Message& event) { event.add_double(kCounterValue, value); });
  }

 private:
  std::uint64_t process_uuid(std::size_t process) const {
    return profile_.threads.size() + process + 1;
  }

  void intern(FunctionId function) {
    interned_[function] = true;
    write_packet([&](Message& packet) {
      packet.add_uint32(kSequenceFlags, kNeedsState);
      Message data(packet, kInternedData);
      Message name(data, kEventNames);
      name.add_uint64(kIid, function + 1);
      name.add_string(kInternedName, valid_utf8(profile_.functions[function].name));
    });
  }

  template <typename Fill>
  void write_packet(const Fill& fill) {
    bytes_.clear();
    {
      Message trace(bytes_);
      Message packet(trace, kPacket);
      packet.add_uint32(kSequenceId, 1);
      fill(packet);
    }
    out_.write(bytes_);
  }

  template <typename Fill>
  void write_track(std::uint64_t uuid, const Fill& fill) {
    write_packet([&](Message& packet) {
      Message track(packet, kTrackDescriptor);
      track.add_uint64(kUuid, uuid);
      fill(track);
    });
  }

  template <typename Fill>
  void write_event(Cost time, std::uint64_t track, EventType type, const Fill& fill) {
    write_packet([&](Message& packet) {
      packet.add_uint64(kTimestamp, static_cast<std::uint64_t>(time));
      if (type == kSliceBegin) packet.add_uint32(kSequenceFlags, kNeedsState);
      Message event(packet, kTrackEvent);
      event.add_enum(kEventType, type);
      event.add_uint64(kTrackUuid, track);
      fill(event);
    });
  }

  const Profile& profile_;
  OutputFile& out_;
  std::string bytes_;
  std::vector<bool> interned_;
  absl::flat_hash_map<std::pair<std::uint32_t, std::string>, std::uint64_t> counters_;
};

}  // namespace
}  // namespace perfetto

void write_perfetto(const Profile& profile, Trace& trace, OutputFile& out) {
  perfetto::Writer writer(profile, out);
  trace.stream(writer);
}

}  // namespace stint
