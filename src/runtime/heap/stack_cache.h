// Recognises a stack that has been walked before, without walking it.
//
// A walk is decided by the words that it reads: each return address says where the next one lies.
// So the cache keeps those words as checks, and a stack that passes them all is the same stack.
// Unlike a walk's reads, checks do not wait for each other, so they cost about a cycle for each
// frame. Where one fails, an edge for the value that was found leads to another stack's checks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/table.h"

namespace stint::runtime {

struct StackCheck {
  const volatile Address* slot;
  Address value;
};

// All-zero is a cache that must be cleared before use.
class StackCache {
 public:
  // The number of the stack that starts with this call, or 0.
  [[gnu::always_inline]] std::uint32_t find(Address pc, Address sp) const {
    for (Address from = sp, value = pc;;) {
      const StackCheck* check = edge(from, value).to;
      if (check == nullptr) [[unlikely]] {
        return 0;
      }
#pragma GCC unroll 4
      while ((value = *check->slot) == check->value) ++check;
      if (check->slot == &kEndOfChecks) return static_cast<std::uint32_t>(check->value);
      from = address_of(check);
    }
  }

  // The same for a stack that was added with no stack pointer and no checks.
  [[gnu::always_inline]] std::uint32_t find(Address pc) const {
    const StackCheck* end = edge(0, pc).to;
    return end != nullptr ? static_cast<std::uint32_t>(end->value) : 0;
  }

  // Makes sure that the next add() has room, by forgetting everything if need be.
  bool make_room(std::size_t checks);
  // Numbers start from 1 again whenever the cache forgets.
  std::uint32_t next_number() const { return stacks_ + 1; }
  // Remembers the current stack, which find() did not know, under next_number().
  void add(Address pc, Address sp, std::span<const StackCheck> checks);
  bool clear();

 private:
  // No stack has the number 0, so this check always fails.
  static constexpr Address kEndOfChecks = 0;

  struct Edge {
    Address from;  // The check that failed, or the stack pointer.
    Address value;
    const StackCheck* to;
  };

  [[gnu::always_inline]] Edge& edge(Address from, Address value) const {
    for (std::size_t index = mix(value, from) >> 40;; ++index) {
      Edge& found = edges_[index & (edge_count_ - 1)];
      if ((found.from == from && found.value == value) || found.to == nullptr) return found;
    }
  }

  bool replace(std::size_t edge_count);

  Edge* edges_;
  std::size_t edge_count_;
  StackCheck* next_check_;
  StackCheck* checks_end_;
  std::uint32_t stacks_;
};

}  // namespace stint::runtime
