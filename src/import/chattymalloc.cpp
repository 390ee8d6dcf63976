#include "import/chattymalloc.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "model/heap_builder.h"
#include "support/error.h"

namespace stint {
namespace {

constexpr std::size_t kUntimedRecordBytes = 29;
constexpr std::size_t kTimedRecordBytes = 45;
constexpr std::size_t kRecordsAtOnce = 512;

template <typename Number>
Number take_field(const char*& next) {
  Number value = 0;
  std::memcpy(&value, next, sizeof value);
  next += sizeof value;
  return value;
}

// Nothing if no recorder could have written it.
std::optional<HeapEvent> parse_chatty_record(const char* next, std::size_t record_bytes) {
  constexpr std::uint8_t kThreadEnded = 10;
  constexpr std::uint64_t kNsPerSecond = 1'000'000'000;
  constexpr std::uint64_t kMostSeconds = std::numeric_limits<Cost>::max() / kNsPerSecond - 1;
  const auto code = static_cast<std::uint8_t>(next[record_bytes - 1]);
  if (code == 0) return HeapEvent{.kind = HeapEvent::Kind::empty};

  HeapEvent event;
  if (record_bytes == kTimedRecordBytes) {
    const auto seconds = take_field<std::uint64_t>(next);
    const auto nanoseconds = take_field<std::uint64_t>(next);
    if (seconds > kMostSeconds || nanoseconds >= kNsPerSecond) return std::nullopt;
    event.duration = static_cast<Cost>(seconds * kNsPerSecond + nanoseconds);
    event.timing = HeapEvent::Timing::timed;
  }
  event.address = take_field<std::uint64_t>(next);
  event.size = take_field<std::uint64_t>(next);
  event.argument = take_field<std::uint64_t>(next);
  event.thread = take_field<std::int32_t>(next);
  if (code > kThreadEnded || event.thread < 1 || event.thread > 1 << 22 || event.address >> 56 != 0)
    return std::nullopt;
  if (code == kThreadEnded) {
    event.kind = HeapEvent::Kind::thread_ended;
  } else {
    event.function = static_cast<HeapFunction>(code - 1);
  }
  return event;
}

// How many of the first records are calls, and how many are impossible, if they have this size.
struct LayoutFit {
  std::size_t valid = 0;
  std::size_t invalid = 0;
};

LayoutFit fit_layout(std::string_view bytes, std::size_t record_bytes) {
  LayoutFit fit;
  for (; bytes.size() >= record_bytes; bytes.remove_prefix(record_bytes)) {
    const auto event = parse_chatty_record(bytes.data(), record_bytes);
    if (!event) ++fit.invalid;
    if (event && event->kind != HeapEvent::Kind::empty) ++fit.valid;
  }
  return fit;
}

// 0 if neither layout fits.
std::size_t detect_record_bytes(ByteStream& bytes) {
  // Any number of empty records may come first. This many bytes hold whole records of both layouts.
  constexpr std::size_t kStep = kTimedRecordBytes * kUntimedRecordBytes;
  const auto is_blank = [](std::string_view head) {
    return head.size() >= kStep && head.substr(0, kStep).find_first_not_of('\0') == head.npos;
  };
  while (is_blank(bytes.peek(kStep))) bytes.consume(kStep);
  constexpr std::size_t kExamined = kRecordsAtOnce * kTimedRecordBytes;
  const std::string_view head = bytes.peek(kExamined).substr(0, kExamined);
  const LayoutFit timed = fit_layout(head, kTimedRecordBytes);
  const LayoutFit untimed = fit_layout(head, kUntimedRecordBytes);
  if (bytes.offset() != 0) bytes.rewind();

  // A layout that fits perfectly comes first; then one that all but a few damaged records fit.
  for (const std::size_t damage_percent : {0, 10}) {
    const auto fits = [&](LayoutFit fit) {
      return fit.valid > 0 && fit.invalid * 100 <= fit.valid * damage_percent;
    };
    if (fits(timed)) return kTimedRecordBytes;
    if (fits(untimed)) return kUntimedRecordBytes;
  }
  return 0;
}

class ChattyEvents : public HeapEventSource {
 public:
  ChattyEvents(ByteStream& bytes, std::size_t record_bytes)
      : bytes_(bytes), record_bytes_(record_bytes) {}

  std::vector<Warning> read(const HeapEventSink& sink) const override {
    if (bytes_.offset() != 0) bytes_.rewind();
    std::vector<Warning> warnings;
    std::vector<HeapEvent> events(kRecordsAtOnce);
    std::string_view rest;
    while ((rest = bytes_.peek(record_bytes_)).size() >= record_bytes_) {
      const std::size_t count = std::min(rest.size() / record_bytes_, kRecordsAtOnce);
      for (std::size_t i = 0; i < count; ++i) {
        const auto event = parse_chatty_record(&rest[i * record_bytes_], record_bytes_);
        events[i] = event.value_or(HeapEvent{.kind = HeapEvent::Kind::empty});
        if (!event) skip(warnings, "damaged_record", i, "is damaged");
      }
      sink(0, {events.data(), count});
      bytes_.consume(count * record_bytes_);
    }
    if (!rest.empty()) skip(warnings, "cut_file", 0, "is cut short");
    return warnings;
  }

 private:
  void skip(std::vector<Warning>& warnings, std::string_view kind, std::size_t ahead,
            std::string_view fault) const {
    const std::uint64_t record = bytes_.offset() / record_bytes_ + ahead;
    add_warning(warnings, kind, 1,
                fmt::format("offset {}: record {} {}, and was ignored", record * record_bytes_,
                            record, fault));
  }

  ByteStream& bytes_;
  std::size_t record_bytes_;
};

}  // namespace

bool is_chattymalloc(ByteStream& bytes) { return detect_record_bytes(bytes) != 0; }

Profile read_chattymalloc(ByteStream& bytes, ChattyLayout layout, bool keep_events) {
  const std::size_t detected = layout == ChattyLayout::detect ? detect_record_bytes(bytes) : 0;
  const bool is_timed = layout == ChattyLayout::timed || detected == kTimedRecordBytes;
  if (!keep_events) bytes.read_once();
  auto events =
      std::make_shared<ChattyEvents>(bytes, is_timed ? kTimedRecordBytes : kUntimedRecordBytes);

  HeapBuilder builder({});
  Profile profile;
  profile.warnings =
      events->read([&](std::uint32_t, std::span<const HeapEvent> some) { builder.add(some); });
  Heap& heap = profile.heap.emplace(builder.heap());
  if (heap.processes.front().threads == 0)
    throw Error("{}: offset 0: it holds no whole call of an allocator", bytes.name());
  warn_of_findings(heap.findings, profile.warnings);
  if (keep_events) heap.events = std::move(events);
  return profile;
}

}  // namespace stint
