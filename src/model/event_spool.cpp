// An event is four numbers, each in as few bytes as it needs, after a header of their four lengths.
// Unlike varints, these are written and read without a branch.
#include "model/event_spool.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <protozero/varint.hpp>
#include <string>

namespace stint {
namespace {

static_assert(sizeof(SpooledEvent) == 24 && std::endian::native == std::endian::little);

using PackedLengths = std::uint16_t;  // Four bits for each number.
constexpr std::size_t kNumberBytes = sizeof(std::uint64_t);

constexpr auto kMaskOfBytes = [] {
  std::array<std::uint64_t, kNumberBytes + 1> masks{};
  for (std::size_t bytes = 1; bytes < masks.size(); ++bytes)
    masks[bytes] = masks[bytes - 1] << 8 | 0xff;
  return masks;
}();

}  // namespace

void EventSpool::append(std::size_t lane, const SpooledEvent& event) {
  if (lane >= previous_.size()) previous_.resize(lane + 1);
  Previous& previous = previous_[lane];
  std::array<char, sizeof(PackedLengths) + 4 * kNumberBytes>
      bytes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::size_t size = sizeof(PackedLengths);
  PackedLengths lengths = 0;
  const auto put = [&](std::uint64_t number) {
    const std::size_t length = (std::bit_width(number) + 7) / 8;
    std::memcpy(&bytes[size], &number, kNumberBytes);
    size += length;
    lengths = static_cast<PackedLengths>(lengths >> 4 | length << 12);
  };
  put(protozero::encode_zigzag64(static_cast<std::int64_t>(event.time - previous.time)));
  put(event.extent);
  put(event.offset - previous.offset);
  put(std::uint64_t{event.label} << 4 | static_cast<unsigned>(event.detailed) << 3 |
      static_cast<unsigned>(event.kind));
  std::memcpy(bytes.data(), &lengths, sizeof lengths);
  previous = {static_cast<std::uint64_t>(event.time), event.offset};
  spool_.append(lane, {bytes.data(), size});
}

void EventSpool::read(std::size_t lane,
                      const std::function<void(std::span<const SpooledEvent>)>& receive) const {
  std::array<SpooledEvent, 512> events;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::size_t count = 0;
  Previous previous;
  std::string padded;
  spool_.read(lane, [&](std::string_view block) {
    padded.assign(block).append(kNumberBytes, 0);
    const char* const end = padded.data() + block.size();
    for (const char* at = padded.data(); at < end;) {
      PackedLengths lengths = 0;
      std::memcpy(&lengths, at, sizeof lengths);
      at += sizeof lengths;
      const auto take = [&] {
        const std::size_t length = lengths & 15;
        std::uint64_t number = 0;
        std::memcpy(&number, at, kNumberBytes);
        at += length;
        lengths >>= 4;
        return number & kMaskOfBytes[length];
      };
      previous.time += protozero::decode_zigzag64(take());
      const auto extent = static_cast<std::int64_t>(take());
      previous.offset += take();
      const auto rest = static_cast<std::uint32_t>(take());
      events[count++] =
          SpooledEvent{static_cast<std::int64_t>(previous.time), extent,          previous.offset,
                       static_cast<EventKind>(rest & 7),         (rest & 8) != 0, rest >> 4};
      if (count < events.size()) continue;
      receive(events);
      count = 0;
    }
  });
  receive(std::span(events).first(count));
}

void sort_by_time(std::span<SpooledEvent> events) {
  // Most writers list a call when it ends, after its callees. One pass through a stack, from the
  // back, moves each in front of those.
  constexpr std::size_t kMostWaiting = 1 << 16;
  std::vector<SpooledEvent> waiting(std::min(events.size(), kMostWaiting));
  std::size_t height = 0;
  auto placed = events.rbegin();
  for (std::size_t left = events.size(); left > 0; --left) {
    const SpooledEvent& event = events[left - 1];
    while (height > 0 && (waiting[height - 1].time > event.time || height == kMostWaiting)) {
      *placed++ = waiting[--height];
    }
    waiting[height++] = event;
  }
  std::copy_n(waiting.begin(), height, events.begin());

  constexpr auto kTime = &SpooledEvent::time;
  if (!std::ranges::is_sorted(events, {}, kTime)) std::ranges::sort(events, {}, kTime);
  for (auto rest = events; !rest.empty();) {
    const auto first = std::ranges::adjacent_find(rest, {}, kTime);
    const auto end = std::find_if(
        first, rest.end(), [&](const SpooledEvent& event) { return event.time != first->time; });
    std::sort(first, end,
              [](const SpooledEvent& a, const SpooledEvent& b) { return a.offset < b.offset; });
    rest = {end, rest.end()};
  }
}

}  // namespace stint
