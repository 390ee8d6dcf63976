#include "model/live_blocks.h"

#include <algorithm>
#include <utility>

namespace stint {

bool LiveBlocks::is_live(std::uint64_t address) {
  if (find_slot(page_of(address), address, kLive) != nullptr) return true;
  const auto entry = spilled_.find(address);
  return entry != spilled_.end() && !entry->second.freed_at;
}

std::optional<LiveBlocks::Freed> LiveBlocks::last_release(std::uint64_t address) {
  if (const auto entry = spilled_.find(address); entry != spilled_.end())
    return Freed{entry->second.block.site, entry->second.freed_at.value_or(kNoStack)};
  if (const Slot* slot = find_slot(page_of(address), address, kFreed))
    return Freed{slot->site, slot->details};
  return std::nullopt;
}

LiveBlocks::Region* LiveBlocks::load_region(std::uint64_t number) {
  if (const auto entry = regions_.find(number); entry != regions_.end()) return entry->second;
  if (entries() >= sweep_at_) forget_freed();
  return regions_[number] = region_pool_.take();
}

bool LiveBlocks::insert_slowly(std::uint64_t address, const HeapBlock& block) {
  if (entries() >= sweep_at_) forget_freed();
  Page& page = page_of(address);
  if (find_slot(page, address, kLive) != nullptr) return false;
  const auto earlier = page.spilled == 0 ? spilled_.end() : spilled_.find(address);
  if (earlier != spilled_.end() && !earlier->second.freed_at) return false;

  if (fits_slot(block)) {
    if (page.slots == nullptr) page.slots = slot_pool_.take();
    if (Slot& slot = slot_of(page, address); slot.state != kLive) {
      fill(page, slot, address, block);
      if (earlier != spilled_.end()) {
        spilled_.erase(earlier);
        --page.spilled;
      }
      return true;
    }
  }
  if (earlier != spilled_.end()) {
    earlier->second = {block, std::nullopt};
  } else {
    spilled_.try_emplace(address, Spilled{block, std::nullopt});
    ++page.spilled;
  }
  return true;
}

std::optional<HeapBlock> LiveBlocks::release_spilled(std::uint64_t address, StackId stack) {
  const auto entry = spilled_.find(address);
  if (entry == spilled_.end() || entry->second.freed_at) return std::nullopt;
  entry->second.freed_at = stack;
  return entry->second.block;
}

// Runs each time the table has doubled, so that memory follows the live blocks.
void LiveBlocks::forget_freed() {
  absl::erase_if(spilled_, [&](const auto& entry) {
    const auto& [address, spilled] = entry;
    if (spilled.freed_at) --page_in(*regions_.at(region_number(address)), address).spilled;
    return spilled.freed_at.has_value();
  });
  absl::erase_if(regions_, [&](const auto& entry) {
    bool is_used = false;
    for (Page& page : *entry.second) {
      if (page.live == 0 && page.slots != nullptr)
        slot_pool_.give_back(std::exchange(page.slots, nullptr));
      is_used |= page.live != 0 || page.spilled != 0;
    }
    if (!is_used) region_pool_.give_back(entry.second);
    return !is_used;
  });
  recent_.fill({});
  sweep_at_ = std::max(kFewestBeforeSweep, 2 * entries());
}

}  // namespace stint
