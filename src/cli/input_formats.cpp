#include "cli/input_formats.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "import/call_trace.h"
#include "import/chattymalloc.h"
#include "import/chrome.h"
#include "import/coreprof.h"
#include "import/folded.h"
#include "store/heap_chunks.h"
#include "store/profile_file.h"
#include "support/error.h"
#include "support/mapped_file.h"

namespace stint::cli {
namespace {

Opened open_recording(const Opening& input) {
  const auto [bytes, mapped] = whole_content(input.path, input.bytes);
  auto [profile, timeline] = open_profile_file(bytes, mapped, input.bytes.name(), input.timeline);
  if (profile.heap && input.wants_events) {
    profile.heap->events = open_heap_events(*profile.heap, bytes, input.bytes.name(), mapped);
  }
  return {std::move(profile), nullptr, std::move(timeline)};
}

Opened open_java_calls(const Opening& input) {
  if (!input.wants_events && !input.options.has_window()) input.bytes.read_once();
  return {.events = open_call_trace(input.bytes)};
}

Opened open_coreprof_events(const Opening& input) {
  std::vector<std::string> only;
  for (const std::string& list : input.options.only_events) {
    for (const auto event : absl::StrSplit(list, ',')) only.emplace_back(event);
  }
  return {.events = open_coreprof(input.bytes, only)};
}

Opened open_chrome(const Opening& input) {
  input.bytes.read_once();
  auto content = read_chrome_json(input.bytes, input.wants_events);
  if (auto* profile = std::get_if<Profile>(&content)) return {std::move(*profile)};
  return {.events = std::get<1>(std::move(content))};
}

template <FoldedWeight kWeight>
Opened open_folded(const Opening& input) {
  input.bytes.read_once();
  const bool chosen = input.options.format != "auto";
  return {read_folded(input.bytes, chosen ? kWeight : FoldedWeight::detect)};
}

template <ChattyLayout kLayout>
Opened open_chattymalloc(const Opening& input) {
  return {read_chattymalloc(input.bytes, kLayout, input.wants_events)};
}

bool is_recording(ByteStream& bytes) {
  constexpr std::size_t kHeaderBytes = 64;
  return is_profile_file(bytes.peek(kHeaderBytes));
}

// In the order in which they are tried.
constexpr auto kInputFormats = std::to_array<InputFormat>({
    {"stint", is_recording, open_recording},
    {"java-callgraph", is_call_trace, open_java_calls},
    {"coreprof", is_coreprof, open_coreprof_events},
    {"chrome", is_chrome_json, open_chrome},
    {"chattymalloc", is_chattymalloc, open_chattymalloc<ChattyLayout::detect>},
    {"chattymalloc-timed", nullptr, open_chattymalloc<ChattyLayout::timed>},
    {"chattymalloc-untimed", nullptr, open_chattymalloc<ChattyLayout::untimed>},
    {"folded", is_folded, open_folded<FoldedWeight::only>},
    {"folded-before", nullptr, open_folded<FoldedWeight::before>},
    {"folded-after", nullptr, open_folded<FoldedWeight::after>},
});

}  // namespace

WholeContent whole_content(const std::string& path, ByteStream& stream) {
  stream.read_once();
  if (!stream.is_plain_file() || path == "-") return {stream.peek(SIZE_MAX)};
  const auto mapping = std::make_shared<const MappedFile>(path);
  return {mapping->bytes(), mapping};
}

std::span<const InputFormat> input_formats() { return kInputFormats; }

const InputFormat& format_of(ByteStream& bytes, const InputOptions& options) {
  const auto* format = std::ranges::find_if(kInputFormats, [&](const InputFormat& known) {
    if (options.format != "auto") return known.name == options.format;
    return known.recognise != nullptr && known.recognise(bytes);
  });
  const bool empty = bytes.peek(1).empty();
  if (format != kInputFormats.end() && !empty) return *format;
  if (!bytes.damage().empty()) throw Error("{}: {}", bytes.name(), bytes.damage());
  throw Error("{}: offset 0: {}", bytes.name(),
              empty ? "the file is empty"
                    : "not a recording or any trace that stint reads; --input-format names one");
}

}  // namespace stint::cli
