// The layouts are those of the Linux Standard Base, chapter "Exception Frames".
#include "unwind/eh_frame.h"

#include <dwarf.h>

#include <utility>

#include "unwind/cursor.h"
#include "unwind/frame_program.h"

namespace stint::unwind {
namespace {

constexpr std::uint8_t kFormatBits = 0x0f;         // Of a pointer encoding. The rest name its base.
constexpr std::uint32_t kLongLength = 0xffffffff;  // A length of 64 bits follows.

std::uintptr_t address_of(const std::uint8_t* byte) {
  return reinterpret_cast<std::uintptr_t>(byte);
}

Cursor cursor_at(const Tables& tables, std::uintptr_t address) {
  Cursor cursor(tables.begin, tables.end);
  cursor.take(address - address_of(tables.begin));
  return cursor;
}

std::uint64_t read_encoded(Cursor& cursor, std::uint8_t encoding) {
  switch (encoding & kFormatBits) {
    case DW_EH_PE_sdata4:
      return cursor.fixed<std::int32_t>();
    case DW_EH_PE_udata4:
      return cursor.fixed<std::uint32_t>();
    case DW_EH_PE_sdata2:
      return cursor.fixed<std::int16_t>();
    case DW_EH_PE_udata2:
      return cursor.fixed<std::uint16_t>();
    case DW_EH_PE_absptr:
    case DW_EH_PE_sdata8:
    case DW_EH_PE_udata8:
      return cursor.fixed<std::uint64_t>();
    case DW_EH_PE_sleb128:
      return cursor.sleb();
    case DW_EH_PE_uleb128:
      return cursor.uleb();
    default:
      cursor.fail();
      return 0;
  }
}

// A row of the header's sorted table. Both fields count from the header.
struct IndexRow {
  std::int32_t function;
  std::int32_t entry;
};

IndexRow index_row(const std::uint8_t* rows, std::uint64_t index) {
  IndexRow row;
  __builtin_memcpy(&row, rows + index * sizeof row, sizeof row);
  return row;
}

// Finds the last function that starts at or before `offset`.
bool search_index(const Tables& tables, std::int64_t offset, IndexRow& found) {
  Cursor header = cursor_at(tables, address_of(tables.header));
  const std::uint8_t version = header.byte();
  const std::uint8_t section_encoding = header.byte();
  const std::uint8_t count_encoding = header.byte();
  if (version != 1 || header.byte() != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) return false;
  read_encoded(header, section_encoding);
  std::uint64_t count = read_encoded(header, count_encoding);
  if (count == 0 || count > header.left() / sizeof(IndexRow)) return false;

  std::uint64_t first = 0;
  while (count > 1) {
    const std::uint64_t half = count / 2;
    if (index_row(header.position(), first + half).function <= offset) first += half;
    count -= half;
  }
  found = index_row(header.position(), first);
  return found.function <= offset;
}

// The contents of the CIE or FDE at `address`.
Cursor entry_at(const Tables& tables, std::uintptr_t address) {
  Cursor cursor = cursor_at(tables, address);
  std::uint64_t length = cursor.fixed<std::uint32_t>();
  if (length == kLongLength) length = cursor.fixed<std::uint64_t>();
  return cursor.take(length);
}

// What a CIE says of the layout of its FDEs.
struct FdeLayout {
  std::uint8_t encoding = DW_EH_PE_absptr;
  bool has_augmentation = false;
};

bool read_augmentation(Cursor letters, Cursor data, FdeLayout& layout, FrameProgram& program) {
  while (const std::uint8_t letter = letters.byte()) {
    if (letter == 'R') {
      layout.encoding = data.byte();
    } else if (letter == 'S') {
      program.is_signal_frame = true;
    } else if (letter == 'P') {
      read_encoded(data, data.byte());
    } else if (letter == 'L') {
      data.byte();
    } else if (letter != 'B' && letter != 'G') {  // aarch64: the second signing key, tagged frames.
      return false;
    }
  }
  return data.ok();
}

bool read_cie(Cursor cie, FdeLayout& layout, FrameProgram& program) {
  if (cie.fixed<std::uint32_t>() != 0) return false;
  const std::uint8_t version = cie.byte();
  if (version != 1 && version != 3) return false;
  Cursor letters = cie;
  while (cie.byte() != 0) {
  }
  program.code_alignment = cie.uleb();
  program.data_alignment = cie.sleb();
  if ((version == 1 ? cie.byte() : cie.uleb()) != cpu::kReturnAddress) return false;
  if (const std::uint8_t first = letters.byte()) {
    layout.has_augmentation = true;
    if (first != 'z' || !read_augmentation(letters, cie.take(cie.uleb()), layout, program)) {
      return false;
    }
  }
  program.common = cie;
  return cie.ok();
}

}  // namespace

Frame find_frame(const Tables& tables, std::uintptr_t pc) {
  const std::uintptr_t header = address_of(tables.header);
  IndexRow row;
  if (!search_index(tables, static_cast<std::int64_t>(pc - tables.bias - header), row)) return {};

  Cursor fde = entry_at(tables, header + row.entry);
  const std::uintptr_t link = address_of(fde.position());
  FdeLayout layout;
  FrameProgram program;
  if (!read_cie(entry_at(tables, link - fde.fixed<std::uint32_t>()), layout, program)) return {};

  // The index has given the start already, in a form that needs no relocation.
  program.function_start = header + row.function + tables.bias;
  read_encoded(fde, layout.encoding);
  const std::uint64_t size = read_encoded(fde, layout.encoding);
  if (pc - program.function_start >= size || !std::in_range<std::uint32_t>(size)) return {};
  if (layout.has_augmentation) fde.take(fde.uleb());
  program.own = fde;
  return {program.function_start, static_cast<std::uint32_t>(size), rule_at(program, pc)};
}

}  // namespace stint::unwind
