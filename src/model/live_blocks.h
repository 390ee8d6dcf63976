#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <optional>

#include "model/heap_events.h"
#include "support/slab_pool.h"

namespace stint {

struct HeapBlock {
  std::uint64_t size = 0;
  std::uint64_t slack = 0;  // Usable bytes beyond `size`.
  std::uint32_t site = 0;
  std::uint32_t thread = 0;
};

// The live blocks of one process by address, and for a while those that were freed.
//
// Allocators hand out neighbouring addresses in turn. So the table mirrors the address space, in
// pages of one-word slots, and misses the cache no more often than the program does. What does not
// fit a slot spills into a hash table.
class LiveBlocks {
 public:
  static constexpr std::uint32_t kNoSite = (1U << 25) - 1;

  struct Freed {
    std::uint32_t site = kNoSite;
    StackId stack = kNoStack;
  };

  // Works for any addresses, but fastest if they lie at least 2^granule_bits apart; at most 5.
  explicit LiveBlocks(unsigned granule_bits) : granule_bits_(granule_bits) {}

  // Returns false, and changes nothing, if the address is live.
  bool insert(std::uint64_t address, const HeapBlock& block) {
    Page& page = page_of(address);
    if (page.slots == nullptr || page.spilled != 0 || !fits_slot(block)) [[unlikely]]
      return insert_slowly(address, block);
    Slot& slot = slot_of(page, address);
    if (slot.state == kLive) [[unlikely]]
      return insert_slowly(address, block);
    fill(page, slot, address, block);
    return true;
  }

  // Returns nothing, and changes nothing, if the address is not live.
  std::optional<HeapBlock> release(std::uint64_t address, StackId stack) {
    Page& page = page_of(address);
    Slot* slot = find_slot(page, address, kLive);
    if (slot == nullptr) [[unlikely]]
      return release_spilled(address, stack);
    const std::uint32_t details = slot->details;
    const HeapBlock block{details & kSizeMask, details >> kSlackShift & kSlackMask, slot->site,
                          details >> kThreadShift};
    *slot = {stack, block.site, slot->offset, kFreed};
    --page.live;
    return block;
  }

  void prefetch(std::uint64_t address) {
    const Page& page = page_of(address);
    if (page.slots != nullptr) __builtin_prefetch(&slot_of(page, address));
  }

  bool is_live(std::uint64_t address);
  // The last release of an address that is not live, unless it was long ago.
  std::optional<Freed> last_release(std::uint64_t address);

 private:
  enum : std::uint8_t { kEmpty, kLive, kFreed };
  static constexpr unsigned kSlotBits = 5;
  static constexpr unsigned kPageBits = 4;
  static constexpr unsigned kSlackShift = 10;
  static constexpr unsigned kThreadShift = 17;
  static constexpr std::uint32_t kSizeMask = (1U << kSlackShift) - 1;
  static constexpr std::uint32_t kSlackMask = (1U << (kThreadShift - kSlackShift)) - 1;
  static constexpr std::uint32_t kOffsetMask = 31;
  static constexpr std::size_t kFewestBeforeSweep = 1 << 16;

  struct Slot {
    std::uint32_t details;  // Size, slack and thread while live; then the stack that freed it.
    std::uint32_t site : 25;
    std::uint32_t offset : 5;  // The low bits of the address.
    std::uint32_t state : 2;
  };
  using Slots = std::array<Slot, 1U << kSlotBits>;

  struct Page {
    Slots* slots = nullptr;
    std::uint32_t live = 0;     // Among the slots.
    std::uint32_t spilled = 0;  // Its entries in `spilled_`, live or not.
  };

  using Region = std::array<Page, 1U << kPageBits>;

  struct Spilled {
    HeapBlock block;
    std::optional<StackId> freed_at;
  };

  static bool fits_slot(const HeapBlock& block) {
    return block.size <= kSizeMask && block.slack <= kSlackMask && block.site < kNoSite &&
           block.thread >> (32 - kThreadShift) == 0;
  }

  static void fill(Page& page, Slot& slot, std::uint64_t address, const HeapBlock& block) {
    slot = {static_cast<std::uint32_t>(block.size | block.slack << kSlackShift) |
                block.thread << kThreadShift,
            block.site, static_cast<std::uint32_t>(address) & kOffsetMask, kLive};
    ++page.live;
  }

  std::uint64_t region_number(std::uint64_t address) const {
    return address >> (granule_bits_ + kSlotBits + kPageBits);
  }

  Page& page_in(Region& region, std::uint64_t address) const {
    return region[(address >> (granule_bits_ + kSlotBits)) % region.size()];
  }

  Page& page_of(std::uint64_t address) {
    const std::uint64_t number = region_number(address);
    Recent& recent = recent_[number % recent_.size()];
    if (recent.number != number) [[unlikely]]
      recent = {number, load_region(number)};
    return page_in(*recent.region, address);
  }

  Slot& slot_of(const Page& page, std::uint64_t address) const {
    return (*page.slots)[address >> granule_bits_ & ((1U << kSlotBits) - 1)];
  }

  Slot* find_slot(const Page& page, std::uint64_t address, unsigned state) const {
    if (page.slots == nullptr) return nullptr;
    Slot& slot = slot_of(page, address);
    return slot.state == state && slot.offset == (address & kOffsetMask) ? &slot : nullptr;
  }

  Region* load_region(std::uint64_t number);
  bool insert_slowly(std::uint64_t address, const HeapBlock& block);
  std::optional<HeapBlock> release_spilled(std::uint64_t address, StackId stack);
  std::size_t entries() const { return regions_.size() + slot_pool_.taken() + spilled_.size(); }
  void forget_freed();

  struct Recent {
    std::uint64_t number = ~std::uint64_t{0};
    Region* region = nullptr;
  };

  unsigned granule_bits_;
  std::array<Recent, 2048> recent_;
  absl::flat_hash_map<std::uint64_t, Region*> regions_;
  absl::flat_hash_map<std::uint64_t, Spilled> spilled_;
  SlabPool<Region> region_pool_;
  SlabPool<Slots> slot_pool_;
  std::size_t sweep_at_ = kFewestBeforeSweep;
};

}  // namespace stint
