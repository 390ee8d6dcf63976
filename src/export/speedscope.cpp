// speedscope's own format: "evented" profiles for events, and a "sampled" one for stacks.
#include <fmt/compile.h>

#include <array>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "export/formats.h"
#include "export/tracks.h"
#include "support/json_writer.h"
#include "support/spool.h"

namespace stint {
namespace {

// Up to the opening of the list of profiles.
void begin_speedscope(const Profile& profile, const std::vector<Function>& functions,
                      OutputFile& out) {
  out.write(
      R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"stint")");
  if (!profile.command.empty()) out.print(R"(,"name":{})", json_string(profile.command));
  out.write(R"(,"shared":{"frames":[)");
  for (const char* separator = "\n"; const Function& function : functions) {
    out.print(R"({}{{"name":{})", std::exchange(separator, ",\n"), json_string(function.name));
    if (!function.file.empty()) out.print(R"(,"file":{})", json_string(function.file));
    if (function.line != 0) out.print(R"(,"line":{})", function.line);
    out.write("}");
  }
  out.write("]},\n\"profiles\":[");
}

// Each thread is a profile of its own, so interleaved events must be sorted by thread.
class SpeedscopeEvents final : public EventConsumer {
 public:
  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& /*detail*/) override {
    add(thread, 'O', time, function);
  }
  void leave(ThreadId thread, Cost time, FunctionId function, Cost /*start*/,
             Ending /*ending*/) override {
    add(thread, 'C', time, function);
  }

  void write(std::size_t thread, OutputFile& out) const {
    std::size_t comma = 1;  // Left out of the first.
    std::array<char, 80> text{};
    events_.read(thread, [&](std::string_view bytes) {
      for (Event event{}; !bytes.empty(); bytes.remove_prefix(sizeof event)) {
        std::memcpy(&event, bytes.data(), sizeof event);
        char* const end = fmt::format_to(
            text.data(), FMT_COMPILE(",\n{{\"type\":\"{}\",\"frame\":{},\"at\":{}}}"), event.type,
            FunctionId{event.function}, Cost{event.time});
        out.write({text.data() + std::exchange(comma, 0), end});
      }
    });
  }

 private:
  // A third of its text, since writing the temporary file takes longer than all else.
  struct [[gnu::packed]] Event {
    Cost time;
    FunctionId function;
    char type;
  };

  void add(ThreadId thread, char type, Cost time, FunctionId function) {
    const Event event{time, function, type};
    events_.append(thread, {reinterpret_cast<const char*>(&event), sizeof event});
  }

  Spool events_;
};

}  // namespace

void write_speedscope(const Profile& profile, Trace& trace, OutputFile& out) {
  SpeedscopeEvents events;
  trace.stream(events);
  begin_speedscope(profile, profile.functions, out);
  const std::vector<Track> tracks = thread_tracks(profile);
  const char* separator = "\n";
  for (std::size_t index = 0; index < tracks.size(); ++index) {
    const Thread& thread = profile.threads[index];
    if (thread.nodes.empty()) continue;
    const std::string& name = tracks[index].name;
    out.print(
        R"({}{{"type":"evented","name":{},"unit":"{}","startValue":{},"endValue":{},"events":[)",
        std::exchange(separator, ",\n"),
        json_string(name.empty() ? fmt::format("thread {}", thread.id) : name),
        profile.unit == Unit::ns ? "nanoseconds" : "none", thread.start, thread.end);
    events.write(index, out);
    out.write("]}");
  }
  out.write("]}\n");
}

void write_speedscope(const Profile& profile, const Stacks& stacks, OutputFile& out) {
  begin_speedscope(profile, stacks.functions, out);
  const StackMeasure& measure = stacks.measure();
  out.print(R"({{"type":"sampled","name":"{}","unit":"{}","samples":[)", measure.name,
            measure.unit == "count" ? "none" : measure.unit);
  std::vector<std::string> weights;
  std::int64_t total = 0;
  for_each_stack(stacks, [&](std::span<const FunctionId> stack, const StackNode& node) {
    const std::int64_t amount = node.amounts.at(stacks.chosen);
    if (amount == 0) return;
    out.print("{}\n[{}]", weights.empty() ? "" : ",", fmt::join(stack, ","));
    weights.push_back(measure.spell(amount));
    total += amount;
  });
  out.print("],\n\"weights\":[{}],\n\"startValue\":0,\"endValue\":{}}}]}}\n",
            fmt::join(weights, ","), measure.spell(total));
}

}  // namespace stint
