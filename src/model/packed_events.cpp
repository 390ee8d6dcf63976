// An event is four numbers, each in as few bytes as it needs, after a header of their four lengths.
// Unlike varints, these are written and read without a branch.
#include "model/packed_events.h"

#include <array>
#include <bit>
#include <cstring>
#include <protozero/varint.hpp>

namespace stint {
namespace {

static_assert(std::endian::native == std::endian::little);

using PackedLengths = std::uint16_t;  // Four bits for each number.
constexpr std::size_t kNumberBytes = sizeof(std::uint64_t);
constexpr std::size_t kMostEventBytes = sizeof(PackedLengths) + 4 * kNumberBytes;

constexpr auto kMaskOfBytes = [] {
  std::array<std::uint64_t, kNumberBytes + 1> masks{};
  for (std::size_t bytes = 1; bytes < masks.size(); ++bytes)
    masks[bytes] = masks[bytes - 1] << 8 | 0xff;
  return masks;
}();

std::uint64_t step_between(std::uint64_t from, std::uint64_t to) {
  return protozero::encode_zigzag64(static_cast<std::int64_t>(to - from));
}

}  // namespace

void append_packed(std::span<const SpooledEvent> events, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.resize(start + events.size() * kMostEventBytes);
  char* at = &bytes[start];
  SpooledEvent previous{};
  for (const SpooledEvent& event : events) {
    char* const header = at;
    at += sizeof(PackedLengths);
    PackedLengths lengths = 0;
    const auto put = [&](std::uint64_t number) {
      const std::size_t length = (std::bit_width(number) + 7) / 8;
      std::memcpy(at, &number, kNumberBytes);
      at += length;
      lengths = static_cast<PackedLengths>(lengths >> 4 | length << 12);
    };
    put(step_between(previous.time, event.time));
    put(event.extent);
    put(step_between(previous.offset, event.offset));
    put(std::uint64_t{event.label} << 4 | static_cast<unsigned>(event.detailed) << 3 |
        static_cast<unsigned>(event.kind));
    std::memcpy(header, &lengths, sizeof lengths);
    previous = event;
  }
  bytes.resize(at - bytes.data());
}

void unpack(std::string bytes, std::vector<SpooledEvent>& events) {
  events.clear();
  const std::size_t size = bytes.size();
  bytes.append(kNumberBytes, 0);
  std::uint64_t time = 0;
  std::uint64_t offset = 0;
  for (const char *at = bytes.data(), *const end = at + size; at < end;) {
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
    SpooledEvent& event = events.emplace_back();
    event.time = static_cast<std::int64_t>(time += protozero::decode_zigzag64(take()));
    event.extent = static_cast<std::int64_t>(take());
    event.offset = offset += protozero::decode_zigzag64(take());
    const std::uint64_t rest = take();
    event.label = static_cast<std::uint32_t>(rest >> 4);
    event.kind = static_cast<EventKind>(rest & 7);
    event.detailed = (rest & 8) != 0;
  }
}

}  // namespace stint
