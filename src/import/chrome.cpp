#include "import/chrome.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "import/chrome_event.h"
#include "import/chrome_lanes.h"
#include "import/chrome_samples.h"
#include "import/decimal.h"
#include "import/line_reader.h"
#include "model/loose_events.h"
#include "support/error.h"

namespace stint {
namespace {

bool read_microseconds(std::string_view text, Cost& ns) { return parse_scaled(text, 3, ns); }

// Where the JSON starts, which is after any title lines.
std::optional<std::size_t> find_json(std::string_view text) {
  constexpr int kLinesTried = 4;
  const char* const start = text.data();
  for (int tried = 0; tried < kLinesTried && !(text = trim_blanks(text)).empty(); ++tried) {
    const std::string_view inside = trim_blanks(text.substr(1));
    if ((text[0] == '{' && inside.starts_with('"')) ||
        (text[0] == '[' &&
         (inside.starts_with(']') ||
          (inside.starts_with('{') && trim_blanks(inside.substr(1)).find_first_of("\"}") == 0)))) {
      return static_cast<std::size_t>(text.data() - start);
    }
    take_line(text);
  }
  return std::nullopt;
}

// A function may be named like JSON, but JSON does not end each line in a number that stands alone.
bool ends_lines_in_weights(std::string_view text) {
  text = text.substr(0, text.rfind('\n') + 1);
  if (text.empty()) return false;
  const bool one_line = text.find('\n') == text.size() - 1;
  while (!(text = trim_blanks(text)).empty()) {
    const std::string_view line = trim_blanks(take_line(text));
    const std::size_t gap = line.find_last_not_of("0123456789.");
    if (gap == line.npos || line[gap] != ' ') return false;
    if (one_line && line[gap - 1] == ':') return false;  // JSON that was cut there.
  }
  return true;
}

constexpr std::size_t kJsonSampleBytes = 4096;

class ChromeTrace final : public EventSource {
 public:
  ChromeTrace(ByteStream& bytes, bool keep_details) {
    bytes.consume(find_json(bytes.peek(kJsonSampleBytes)).value_or(0));
    JsonStream json(bytes);
    json.on_damage = std::bind_front(&ChromeTrace::note_damage, this);
    const auto read_event = [&](JsonStream::Object& object) {
      return event_.read(object, keep_details);
    };
    const JsonStream::Receiver events{read_event, std::bind_front(&ChromeTrace::add_event, this),
                                      R"("ph")"};
    const JsonStream::Receiver samples{read_event, std::bind_front(&ChromeTrace::add_sample, this),
                                       R"("sf")"};

    // The format lets a bare array stay open. Filters such as jq also leave out its "[".
    // A first event that is huge or torn is known by not holding the others.
    if (json.take('[') || (json.peek_object(read_event) && !event_.phase.empty()) ||
        json.ends_without({R"("traceEvents")", R"("samples")", R"("stackFrames")"})) {
      json.take_objects(events);
    } else if (json.take('{')) {
      while (const auto key = json.take_key()) {
        if ((*key == "traceEvents" || *key == "samples") && json.take('[')) {
          json.take_objects(*key == "samples" ? samples : events);
        } else if (*key == "stackFrames" && json.take('{')) {
          while (const auto id = json.take_key()) {
            json.take_object({read_event, [&](std::uint64_t) {
                                samples_.add_frame(*id, event_.name, event_.parent_frame);
                              }});
          }
        } else {
          json.skip_value();
        }
      }
    }
    if (json.next() != 0 && !has_warning("cut_file")) {
      warn("trailing_bytes", bytes.offset(), "what follows is no part of a trace; it was ignored");
    }
    events_.finish();
    header_.processes = lanes_.processes();
  }

  std::optional<Timestamp> origin() const override { return events_.earliest(); }

  void read(Builder& builder) override {
    Profile& profile = builder.profile() = header_;
    profile.clock = Clock::wall;
    profile.functions = events_.functions();
    add_warning(profile.warnings, "skipped_samples", samples_.count(),
                "samples were skipped, as their weights cannot be added to the calls' times");
    for (std::size_t index = 0; index < lanes_.lanes().size(); ++index) {
      const ChromeLanes::Lane& lane = lanes_.lanes()[index];
      if (!events_.has_events(index)) continue;
      if (lane.holds_tasks) {
        int count = 0;
        events_.deliver_tasks(index, builder, [&] {
          ++count;
          return builder.add_thread(lane.process, -count, fmt::format("async {}", count));
        });
      } else {
        events_.deliver(index, builder, builder.add_thread(lane.process, lane.id, lane.name));
      }
    }
  }

  bool has_only_samples() const { return samples_.count() > 0 && !events_.has_calls(); }

  Profile sampled_profile() const {
    Profile profile = header_;
    profile.unit = Unit::samples;
    for (auto& [index, nodes] : samples_.build(profile)) {
      const ChromeLanes::Lane& lane = lanes_.lanes()[index];
      Thread& thread = profile.threads.emplace_back();
      thread.process = lane.process;
      thread.id = lane.id;
      thread.name = lane.name;
      thread.nodes = std::move(nodes);
    }
    return profile;
  }

 private:
  void note_damage(std::uint64_t offset, bool cut) {
    if (!cut) return warn("bad_event", offset, "not a valid JSON object; it was skipped");
    if (!has_warning("cut_file")) warn("cut_file", offset, "the JSON breaks off here");
  }

  void add_event(std::uint64_t offset) {
    using enum EventKind;
    switch (event_.phase.size() == 1 ? event_.phase[0] : '?') {
      case 'B':
        return add_timed(begin, offset);
      case 'E':
        return add_timed(end, offset);
      case 'X':
        return add_timed(complete, offset);
      case 'b':
      case 'S':
        return add_timed(begin, offset, true);
      case 'e':
      case 'F':
        return add_timed(end, offset, true);
      case 'i':
      case 'I':
      case 'n':
      case 'R':
        return add_timed(mark, offset);
      case 'C':
        return add_timed(counter, offset);
      case 'M':
        return add_metadata();
      case 's':
      case 't':
      case 'f':
        return warn("skipped_flow", offset, "arrows between calls are not imported");
      case 'N':
      case 'O':
      case 'D':
        return warn("skipped_object", offset, "object snapshots are not imported");
      case 'P':
        if (!event_.frame.empty()) return add_sample(offset);
        [[fallthrough]];
      default:
        if (!event_.phase.empty()) {
          warn("skipped_phase", offset, "events of the phase '{}' are not imported", event_.phase);
        } else if (!event_.name.empty() || !event_.time.empty()) {  // "{}" often ends a trace.
          warn("bad_event", offset, "an event has no \"ph\"; it was skipped");
        }
    }
  }

  void add_timed(EventKind kind, std::uint64_t offset, bool is_task = false) {
    LooseEvent event{.kind = kind, .name = event_.name, .detail = {}, .offset = offset};
    if (!read_microseconds(event_.time, event.time)) {
      return warn("bad_event", offset, "\"ts\" is missing or no time; it was skipped");
    }
    const std::size_t lane = is_task ? task_lane(event) : thread_lane();
    if (kind == EventKind::counter) return add_counters(lane, event);
    const auto has_duration = [&](std::string_view text) {
      return read_microseconds(text, event.duration) && event.duration >= 0;
    };
    if (kind == EventKind::complete && !has_duration(event_.duration)) {
      warn("missing_duration", offset, R"({} has {}; its "tdur", or 0, was used)", event.name,
           event_.duration.empty() ? R"(no "dur")" : R"(a "dur" that is negative or no time)");
      if (!has_duration(event_.thread_duration)) event.duration = 0;
    }
    if (const auto* detail = event_.argument("detail")) {
      const auto number = whole_text_as<std::int64_t>(detail->text);
      if (detail->is_string) {
        event.detail = detail->text;
      } else if (number) {
        event.detail = *number;
      }
    }
    events_.add(lane, event);
  }

  // Sets the event's task. One with a global id stays with the first process that names it.
  std::size_t task_lane(LooseEvent& event) {
    const std::hash<std::string_view> hash;
    event.task = static_cast<std::int64_t>(hash(event_.category) * 31 + hash(event_.id));
    const std::size_t own = lanes_.of_tasks(event_.process);
    if (!event_.id_is_global) return own;
    event.task = ~event.task;
    return global_tasks_.try_emplace(event.task, own).first->second;
  }

  // Each id and each argument is a series of its own.
  void add_counters(std::size_t lane, LooseEvent event) {
    for (const ChromeEvent::Argument& series : event_.arguments) {
      const auto value = whole_text_as<double>(series.text);
      if (!value || !std::isfinite(*value)) {
        warn("bad_event", event.offset, "a counter's value is not a number; it was skipped");
        continue;
      }
      std::string name(event_.name);
      if (!event_.id.empty()) name += fmt::format("[{}]", event_.id);
      if (series.key != "value" && series.key != event_.name) name.append(" ").append(series.key);
      event.name = name;
      event.value = *value;
      events_.add(lane, event);
    }
  }

  void add_metadata() {
    const auto* name = event_.argument("name");
    if (name == nullptr) return;
    if (event_.name == "thread_name") lanes_.name_thread(event_.process, event_.thread, name->text);
    if (event_.name == "process_name") lanes_.name_process(event_.process, name->text);
  }

  void add_sample(std::uint64_t offset) {
    const auto weight = event_.weight.empty() ? 1 : whole_text_as<std::uint32_t>(event_.weight);
    if (!weight) return warn("bad_event", offset, "\"weight\" is no count; it was skipped");
    samples_.add_sample(thread_lane(), event_.frame, *weight);
  }

  std::size_t thread_lane() { return lanes_.of_thread(event_.process, event_.thread); }

  bool has_warning(std::string_view kind) const {
    return std::ranges::find(header_.warnings, kind, &Warning::kind) != header_.warnings.end();
  }

  template <typename... Args>
  void warn(std::string_view kind, std::uint64_t offset, fmt::format_string<const Args&...> format,
            const Args&... args) {
    add_warning(header_.warnings, kind, 1,
                has_warning(kind)
                    ? ""
                    : fmt::format("offset {}: {}", offset, fmt::format(format, args...)));
  }

  ChromeEvent event_;  // The one being read.
  Profile header_;     // Processes and warnings.
  LooseEvents events_;
  ChromeSamples samples_;
  ChromeLanes lanes_;
  absl::flat_hash_map<std::int64_t, std::size_t> global_tasks_;  // Their lanes.
};

}  // namespace

bool is_chrome_json(ByteStream& bytes) {
  const std::string_view text = bytes.peek(kJsonSampleBytes);
  const auto start = find_json(text);
  return start && !ends_lines_in_weights(text.substr(*start));
}

std::variant<Profile, std::unique_ptr<EventSource>> read_chrome_json(ByteStream& bytes,
                                                                     bool keep_details) {
  auto trace = std::make_unique<ChromeTrace>(bytes, keep_details);
  if (trace->has_only_samples()) return trace->sampled_profile();
  return trace;
}

}  // namespace stint
