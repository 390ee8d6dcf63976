#include "symbols/x86_64_code.h"

#include <algorithm>
#include <cstring>
#include <initializer_list>

namespace stint::x86_64 {
namespace {

// What follows the first occurrence of `pattern`; empty if there is none.
Code code_after(Code code, std::initializer_list<std::uint8_t> pattern) {
  const auto found = std::search(code.begin(), code.end(), pattern.begin(), pattern.end());
  return found == code.end() ? Code() : code.subspan(found - code.begin() + pattern.size());
}

std::int32_t immediate32(Code code) {
  std::int32_t value = 0;
  if (code.size() >= sizeof value) std::memcpy(&value, code.data(), sizeof value);
  return value;
}

// The length of an instruction with one opcode byte and no immediate.
std::size_t instruction_length(Code code) {
  const int mode = code[1] >> 6;
  if (mode == 3) return 2;
  const bool has_index = (code[1] & 7) == 4;
  const int base = (has_index && code.size() > 2 ? code[2] : code[1]) & 7;
  const bool has_long_offset = mode == 2 || (mode == 0 && base == 5);
  return 2 + (has_index ? 1 : 0) + (has_long_offset ? 4 : mode);
}

}  // namespace

std::optional<std::int32_t> direct_call_at_end(Code code) {
  if (code.size() < 5 || code.last(5)[0] != 0xe8) return std::nullopt;
  return immediate32(code.last(4));
}

bool ends_in_indirect_call(Code code) {
  for (; code.size() >= 2; code = code.subspan(1)) {
    if (code[0] == 0xff && (code[1] >> 3 & 7) == 2 && instruction_length(code) == code.size()) {
      return true;
    }
  }
  return false;
}

bool jumps_into(Code code, std::int64_t distance, std::uint32_t size) {
  const auto hits = [&](std::int64_t end, std::int64_t offset) {
    return static_cast<std::uint64_t>(end + offset - distance) < size;
  };
  for (std::int64_t at = 0; at + 1 < std::ssize(code); ++at) {
    const bool is_short = code[at] == 0xeb || code[at] >> 4 == 7;
    const bool is_near = code[at] == 0xe9 || (at > 0 && code[at - 1] == 0x0f && code[at] >> 4 == 8);
    if (is_short && hits(at + 2, static_cast<std::int8_t>(code[at + 1]))) return true;
    if (is_near && hits(at + 5, immediate32(code.subspan(at + 1)))) return true;
  }
  return false;
}

bool starts_with_patched_sled(Code code) {
  constexpr std::size_t kReach = 12;  // Past endbr64, padding and prefixes.
  return !code_after(code.first(std::min(code.size(), kReach)), {0x65, 0x48, 0xff}).empty();
}

// Linkers lay entries out differently, but each has a `jmp *slot(%rip)`.
std::optional<std::int64_t> plt_slot(Code code) {
  const Code offset = code_after(code.first(std::min(code.size(), kPltEntryBytes)), {0xff, 0x25});
  if (offset.empty()) return std::nullopt;
  return offset.data() - code.data() + 4 + immediate32(offset);
}

std::size_t plt_entry_bytes(Code section) {
  constexpr std::size_t kShortBytes = 8;
  const auto jumps_at = [&](std::size_t at) {
    return at + 1 < section.size() && section[at] == 0xff && section[at + 1] == 0x25;
  };
  return jumps_at(0) && jumps_at(kShortBytes) ? kShortBytes : kPltEntryBytes;
}

std::uint32_t local_bytes(Code prologue) {
  const Code body = code_after(prologue, {0x48, 0x89, 0xe5});  // mov %rsp,%rbp
  const Code small = code_after(body, {0x48, 0x83, 0xec});     // sub $imm8,%rsp
  const Code large = code_after(body, {0x48, 0x81, 0xec});     // sub $imm32,%rsp
  const bool small_is_first = small.size() > large.size();
  return std::max(small_is_first ? static_cast<std::int8_t>(small[0]) : immediate32(large), 0);
}

}  // namespace stint::x86_64
