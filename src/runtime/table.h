#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/memory.h"

namespace stint::runtime {

constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b = 0) {
  return (a ^ b << 21 ^ b >> 9) * 0x9e3779b97f4a7c15ULL;
}

// A hash table of pointers to records that have `std::uint64_t hash() const`. It has one writer at
// a time; anyone may read it meanwhile, signal handlers too. All-zero is an empty table.
template <typename Record>
class Table {
 public:
  template <typename Match>
  [[gnu::always_inline]] Record* find(std::uint64_t hash, Match matches) const {
    Slots* slots = slots_.load(std::memory_order_acquire);
    if (slots == nullptr) return nullptr;
    for (std::size_t index = hash >> 32;; ++index) {
      Record* record = slots->at(index).load(std::memory_order_acquire);
      if (record == nullptr || matches(*record)) return record;
    }
  }

  // Returns false if memory ran out.
  bool insert(Record* record) {
    Slots* slots = slots_.load(std::memory_order_relaxed);
    if (slots == nullptr || count_ * 2 > slots->mask) slots = grow(slots);
    if (slots == nullptr) return false;
    slots->place(record);
    ++count_;
    return true;
  }

 private:
  struct Slots {
    std::size_t mask;

    std::atomic<Record*>& at(std::size_t index) {
      return reinterpret_cast<std::atomic<Record*>*>(this + 1)[index & mask];
    }
    void place(Record* record) {
      std::size_t index = record->hash() >> 32;
      while (at(index).load(std::memory_order_relaxed) != nullptr) ++index;
      at(index).store(record, std::memory_order_release);
    }
  };

  Slots* grow(Slots* old) {
    const std::size_t size = old == nullptr ? 64 : (old->mask + 1) * 4;
    auto* slots = static_cast<Slots*>(allocate_bytes(sizeof(Slots) + size * sizeof(Record*)));
    if (slots == nullptr) return nullptr;
    slots->mask = size - 1;
    for (std::size_t index = 0; old != nullptr && index <= old->mask; ++index) {
      if (Record* record = old->at(index).load(std::memory_order_relaxed)) slots->place(record);
    }
    slots_.store(slots, std::memory_order_release);
    return slots;
  }

  std::atomic<Slots*> slots_;
  std::size_t count_;
};

}  // namespace stint::runtime
