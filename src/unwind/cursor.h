#pragma once

#include <cstdint>

namespace stint::unwind {

// Reads DWARF's numbers from a range of bytes. Once a read fails, all give 0 and ok() is false.
class Cursor {
 public:
  Cursor() = default;
  Cursor(const std::uint8_t* begin, const std::uint8_t* end) : next_(begin), end_(end) {}

  bool ok() const { return next_ != nullptr; }
  std::uint64_t left() const { return end_ - next_; }
  const std::uint8_t* position() const { return next_; }
  void fail() { next_ = end_ = nullptr; }

  // Splits off the next `size` bytes.
  Cursor take(std::uint64_t size) {
    if (size > left()) {
      fail();
      return {};
    }
    next_ += size;
    return {next_ - size, next_};
  }

  template <typename Number>
  Number fixed() {
    Number value = 0;
    if (left() < sizeof value) {
      fail();
    } else {
      __builtin_memcpy(&value, next_, sizeof value);
      next_ += sizeof value;
    }
    return value;
  }

  std::uint8_t byte() { return fixed<std::uint8_t>(); }
  std::uint64_t uleb() { return leb(false); }
  std::int64_t sleb() { return static_cast<std::int64_t>(leb(true)); }

 private:
  std::uint64_t leb(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t part = byte();
      value |= (part & 0x7f) << shift;
      if (part < 0x80) return is_signed && part >= 0x40 ? value | ~0x7fULL << shift : value;
    }
    fail();
    return 0;
  }

  const std::uint8_t* next_ = nullptr;
  const std::uint8_t* end_ = nullptr;
};

}  // namespace stint::unwind
