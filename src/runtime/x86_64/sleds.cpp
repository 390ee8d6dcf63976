//              hooked                              not hooked
//   entry      65 48 ff 14 25 <hook>   call *%gs:  65 48 ff 04 25 <counter>  incq %gs:
//   return     65 ff 24 25 <hook>      jmp *%gs:   c3 ...                    ret
//   tail call  65 ff 14 25 <hook>      call *%gs:  0f 1f 14 25 ...           nop
#include "runtime/sleds.h"

#include <initializer_list>

#include "format/thread_block.h"
#include "runtime/memory.h"

namespace stint::runtime {
namespace {

using Bytes = std::initializer_list<std::uint8_t>;

constexpr std::uint8_t kGs = 0x65;
constexpr std::uint8_t kRet = 0xc3;
constexpr std::uint8_t kCallModRm = 0x14;
constexpr std::uint8_t kIncrementModRm = 0x04;
constexpr std::uint8_t kAbsolute = 0x25;
constexpr std::uint8_t kShortJump = 0xeb;
constexpr std::uint8_t kNearJump = 0xe9;
// An entry's two forms differ in its ModRM byte and the low three bytes of its operand.
constexpr std::size_t kSwitchedBytes = 5;

std::uint8_t* bytes_at(Address address) { return reinterpret_cast<std::uint8_t*>(address); }

// Not std::ranges::copy: gcc 12.2 turns that into a loop and then drops the list's initialisation.
void write_code(Address address, Bytes code) {
  __builtin_memcpy(bytes_at(address), code.begin(), code.size());
}

bool code_is(Address address, Bytes code) {
  return __builtin_memcmp(bytes_at(address), code.begin(), code.size()) == 0;
}

void switch_code(Address address, Bytes code) {
  auto* word = reinterpret_cast<std::uint64_t*>(address & ~Address{7});
  std::uint64_t value = *word;
  __builtin_memcpy(reinterpret_cast<char*>(&value) + address % 8, code.begin(), code.size());
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

// Spare prefixes move the switched bytes into one aligned word.
std::size_t entry_padding(Address entry) { return entry % 8 == 0 ? 0 : 2; }
Address entry_modrm(Address entry) { return entry + entry_padding(entry) + 3; }

void switch_entry(Address entry, std::uint8_t modrm, std::size_t offset) {
  const auto byte = [offset](int index) { return static_cast<std::uint8_t>(offset >> 8 * index); };
  switch_code(entry_modrm(entry), {modrm, kAbsolute, byte(0), byte(1), byte(2)});
}

bool is_timed_entry(Address entry) {
  if (code_is(entry, {0xf3, 0x0f, 0x1e, 0xfa})) entry += 4;  // endbr64
  return code_is(entry, {kGs}) &&
         code_is(entry + entry_padding(entry), {kGs, 0x48, 0xff, kCallModRm, kAbsolute});
}

}  // namespace

void install_sled(Sled sled) {
  const Address at = sled.address;
  switch (sled.kind) {
    case abi::SledKind::entry:
      write_code(at, {kGs, kGs, 0, 0, 0, 0, 0, 0, 0, 0x66, 0x90});
      write_code(at + entry_padding(at),
                 {kGs, 0x48, 0xff, kCallModRm, kAbsolute, STINT_GS_ENTRY_HOOK, 0, 0, 0});
      break;
    case abi::SledKind::ret:
      write_code(at, {kGs, 0xff, 0x24, kAbsolute, STINT_GS_RETURN_HOOK, 0, 0, 0});
      break;
    case abi::SledKind::tail_call:
      // clang's sled starts with a jump over itself, and is three bytes longer than gcc's.
      if (code_is(at, {kShortJump})) write_code(at + 8, {0x0f, 0x1f, 0x00});
      write_code(at, {kGs, 0xff, kCallModRm, kAbsolute, STINT_GS_TAIL_CALL_HOOK, 0, 0, 0});
      break;
  }
}

Address entry_hook_return(Address entry) { return entry + entry_padding(entry) + 9; }

bool can_switch_entry(Address entry) { return entry_modrm(entry) % 8 + kSwitchedBytes <= 8; }

void switch_entry_to_hook(Address entry) { switch_entry(entry, kCallModRm, STINT_GS_ENTRY_HOOK); }

void switch_entry_to_counter(Address entry, std::size_t counter) {
  switch_entry(entry, kIncrementModRm, STINT_GS_COUNTERS + counter * sizeof(std::uint64_t));
}

void switch_exit(Sled sled, bool hooked) {
  if (sled.kind == abi::SledKind::ret) {
    switch_code(sled.address, {hooked ? kGs : kRet});
  } else if (hooked) {
    switch_code(sled.address, {kGs, 0xff});
  } else {
    switch_code(sled.address, {0x0f, 0x1f});
  }
}

bool jumps_to_timed_function(Address after_hook) {
  const Address jump = after_hook + (code_is(after_hook, {0x0f, 0x1f, 0x00}) ? 3 : 0);
  if (code_is(jump, {kShortJump})) {
    return is_timed_entry(jump + 2 + static_cast<std::int8_t>(*bytes_at(jump + 1)));
  }
  if (!code_is(jump, {kNearJump})) return false;
  std::int32_t distance = 0;
  __builtin_memcpy(&distance, bytes_at(jump + 1), sizeof(distance));
  return is_timed_entry(jump + 5 + distance);
}

// lld and mold write no unwind tables for the jumps of a PLT.
unwind::Rule rule_without_table(Address pc, bool is_in_module) {
  if (!is_in_module || !is_readable(pc)) return {};
  if (code_is(pc, {0xf3, 0x0f, 0x1e, 0xfa})) pc += 4;  // endbr64
  if (code_is(pc, {0x41, 0xbb})) pc += 6;              // mov $index, %r11d
  return code_is(pc, {0xff, 0x25}) ? unwind::kRuleAtEntry : unwind::Rule{};
}

bool is_hook_instruction(Address pc) { return code_is(pc, {kGs, 0xff}) || is_timed_entry(pc); }

}  // namespace stint::runtime
