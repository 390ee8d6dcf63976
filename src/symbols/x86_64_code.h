// Recognises the few instructions that naming stubs and finding a frame pointer rest on. Bytes are
// matched without decoding what precedes them, so each answer is a strong hint and no proof.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace stint::x86_64 {

using Code = std::span<const std::uint8_t>;

inline constexpr std::size_t kLongestCall = 7;  // Without prefixes.
inline constexpr std::size_t kPrologueBytes = 128;
inline constexpr std::size_t kPltEntryBytes = 16;

// If `code` ends in a direct call, the distance from its end to the callee.
std::optional<std::int32_t> direct_call_at_end(Code code);
bool ends_in_indirect_call(Code code);

// Whether `code` has a direct jump into the `size` bytes that lie `distance` from its start.
bool jumps_into(Code code, std::int64_t distance, std::uint32_t size);
// If `code` starts with a PLT entry, the distance from there to the slot that it jumps through.
std::optional<std::int64_t> plt_slot(Code code);
// The size of each entry of a PLT section.
std::size_t plt_entry_bytes(Code section);
// Whether a function starts with a hook or a counter, both of which go through %gs.
bool starts_with_patched_sled(Code code);

// How much a function's prologue reserves below its frame pointer, at least.
std::uint32_t local_bytes(Code prologue);

}  // namespace stint::x86_64
