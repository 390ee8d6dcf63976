#include "import/coreprof.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "model/name_table.h"
#include "support/error.h"

namespace stint {
namespace {

constexpr std::size_t kWordBytes = 4;
constexpr std::size_t kWordsPerEvent = 3;
constexpr std::size_t kEventBytes = kWordsPerEvent * kWordBytes;
constexpr std::uint32_t kMostCoreprofThreads = 1 << 20;

// The recorder's three numberings. The first has a shift of 2, and the others of 8.
enum Numbering : std::uint8_t { kNarrow, kEarly, kFinal };

struct KnownEvent {
  std::string_view name;
  std::array<int, 3> ids;  // By Numbering; -1 where it has none.
};

constexpr auto kKnownEvents = std::to_array<KnownEvent>({
    {"MAIN", {0, 0x04, 0x04}},           {"RUNMALLOC", {1, 0x05, 0x10}},
    {"RUNFREE", {2, 0x06, 0x11}},        {"POOLALLOC", {-1, -1, 0x14}},
    {"COUNT_POOLALLOC", {-1, -1, 0x15}}, {"COUNT_POOLREUSE", {-1, -1, 0x16}},
    {"WORKSCHEDGRAB", {-1, -1, 0x20}},   {"WORKSCHEDSUBMIT", {-1, -1, 0x21}},
    {"TASKDISPATCH", {3, 0x07, 0x30}},   {"PREPAREMEMQ", {-1, -1, 0x31}},
    {"TASKEXECUTE", {-1, -1, 0x40}},     {"TASKRETIRE", {4, 0x08, 0x50}},
    {"TASKSTALLVAR", {5, 0x09, 0x60}},   {"TASKSTALLMEM", {6, 0x0a, 0x61}},
    {"RCR_TRAVERSE", {-1, -1, 0x80}},    {"DEBUG_A", {-1, -1, 0x180}},
    {"DEBUG_B", {-1, -1, 0x181}},        {"DEBUG_C", {-1, -1, 0x182}},
    {"DEBUG_D", {-1, -1, 0x183}},        {"DEBUG_E", {-1, -1, 0x184}},
    {"DEBUG_F", {-1, -1, 0x185}},        {"DEBUG_G", {-1, -1, 0x186}},
    {"DEBUG_H", {-1, -1, 0x187}},        {"DEBUG_I", {-1, -1, 0x188}},
    {"DEBUG_J", {-1, -1, 0x189}},
});

template <typename Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number{};
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

bool fits_wide_encoding(std::uint32_t word) { return (word & 0xff) >= 1 && (word & 0xff) <= 3; }

struct CoreprofHeader {
  std::vector<std::uint32_t> words;  // For each thread.
  std::size_t size = 0;
  std::optional<std::uint32_t> first_word;
};

std::optional<CoreprofHeader> peek_coreprof_header(ByteStream& bytes) {
  std::string_view start = bytes.peek(2 * kWordBytes);
  if (start.size() < 2 * kWordBytes || number_at<std::uint32_t>(start, 0) != 0) return std::nullopt;
  const auto threads = number_at<std::uint32_t>(start, kWordBytes);
  if (threads == 0 || threads > kMostCoreprofThreads) return std::nullopt;
  CoreprofHeader header;
  header.size = (2 + threads) * kWordBytes;
  start = bytes.peek(header.size + kWordBytes);
  if (start.size() < header.size) return std::nullopt;
  header.words.resize(threads);
  std::memcpy(header.words.data(), start.data() + 2 * kWordBytes, threads * kWordBytes);
  if (start.size() >= header.size + kWordBytes) {
    header.first_word = number_at<std::uint32_t>(start, header.size);
  }
  return header;
}

class Coreprof final : public EventSource {
 public:
  Coreprof(ByteStream& bytes, CoreprofHeader header, std::span<const std::string> only)
      : bytes_(bytes), header_(std::move(header)) {
    if (header_.first_word != 0U) {
      numbering_ = kFinal;
      for_each_event([&](ThreadId, std::uint32_t word, Timestamp) {
        if (word >> 8 >= 0x05 && word >> 8 <= 0x0a && fits_wide_encoding(word)) numbering_ = kEarly;
      });
    }
    for (const std::string& event : only) only_.insert(id_of(event));
  }

  void read(Builder& builder) override {
    builder.profile().unit = Unit::ticks;
    builder.profile().clock = Clock::wall;
    for (std::uint32_t id = 0; id < header_.words.size(); ++id) builder.add_thread(0, id);
    NameTable names(builder.profile().functions, true);
    // By id, which has 24 bits or 30. Few are used, and those are small.
    std::vector<FunctionId> functions(4096, Builder::kAnyFunction);
    const auto function_of = [&](std::uint32_t id) {
      if (id >= functions.size()) return names.intern(std::to_string(id));
      if (functions[id] == Builder::kAnyFunction) functions[id] = names.intern(name_of(id));
      return functions[id];
    };
    builder.expect_unfinished(function_of(id_of("MAIN")));  // Workers are never shut down.

    const bool narrow = numbering_ == kNarrow;
    const bool whole = for_each_event([&](ThreadId thread, std::uint32_t word, Timestamp time) {
      builder.at("offset", bytes_.offset());
      const std::uint32_t id = word >> (narrow ? 2 : 8);
      const std::uint32_t kind = narrow ? word & 3 : (word & 0xff) - 1;
      if (kind > 2) {
        builder.warn("bad_record", "{:#x} is no begin, end or one-off; it was skipped", word);
      } else if (!only_.empty() && !only_.contains(id)) {
        return;
      } else if (kind == 0) {
        builder.enter(thread, time, function_of(id));
      } else if (kind == 1) {
        builder.leave(thread, time, function_of(id));
      } else {
        const FunctionId named = function_of(id);
        builder.mark(thread, time, builder.profile().functions[named].name);
      }
    });
    builder.at("offset", bytes_.offset());
    if (!whole) {
      builder.warn("cut_file", "the data is shorter than the header's counts promise");
    } else if (!bytes_.peek(1).empty()) {
      builder.warn("stale_bytes", "stale bytes follow the last thread; they were ignored");
    }
  }

 private:
  // Returns whether the data was all there.
  template <typename Visit>
  bool for_each_event(Visit visit) {
    bytes_.rewind();
    const auto skip = [&](std::size_t size) {
      const bool present = bytes_.peek(size).size() >= size;
      if (present) bytes_.consume(size);
      return present;
    };
    if (!skip(header_.size)) return false;
    for (ThreadId thread = 0; thread < header_.words.size(); ++thread) {
      for (std::size_t left = header_.words[thread] / kWordsPerEvent; left > 0; --left) {
        const std::string_view event = bytes_.peek(kEventBytes);
        if (event.size() < kEventBytes) return false;
        visit(thread, number_at<std::uint32_t>(event, 0), number_at<Timestamp>(event, kWordBytes));
        bytes_.consume(kEventBytes);
      }
      if (!skip(header_.words[thread] % kWordsPerEvent * kWordBytes)) return false;
    }
    return true;
  }

  std::string name_of(std::uint32_t id) const {
    const auto* known = std::ranges::find(kKnownEvents, static_cast<int>(id),
                                          [&](const auto& event) { return event.ids[numbering_]; });
    return known != kKnownEvents.end() ? std::string(known->name) : std::to_string(id);
  }

  std::uint32_t id_of(const std::string& event) const {
    const auto* known = std::ranges::find(kKnownEvents, event, &KnownEvent::name);
    if (known != kKnownEvents.end()) return static_cast<std::uint32_t>(known->ids[numbering_]);
    std::uint32_t id = 0;
    if (event.starts_with("0x") ? absl::SimpleHexAtoi(event, &id) : absl::SimpleAtoi(event, &id)) {
      return id;
    }
    throw Error("{}: --only-events: '{}' is neither an event's name nor its id", bytes_.name(),
                event);
  }

  ByteStream& bytes_;
  CoreprofHeader header_;
  Numbering numbering_ = kNarrow;
  absl::flat_hash_set<std::uint32_t> only_;
};

}  // namespace

bool is_coreprof(ByteStream& bytes) {
  const auto header = peek_coreprof_header(bytes);
  if (!header) return false;
  // Whole events in every count tell it from a heap trace, and hold for a cut file too.
  const std::uint32_t first_word = header->first_word.value_or(0);
  return (first_word == 0 || fits_wide_encoding(first_word)) &&
         std::ranges::all_of(header->words, [](auto words) { return words % kWordsPerEvent == 0; });
}

std::unique_ptr<EventSource> open_coreprof(ByteStream& bytes, std::span<const std::string> only) {
  auto header = peek_coreprof_header(bytes);
  if (!header) throw Error("{}: offset 0: it has no whole coreprof header", bytes.name());
  return std::make_unique<Coreprof>(bytes, std::move(*header), only);
}

}  // namespace stint
