#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "report/heap/tables.h"
#include "report/table/terminal.h"
#include "support/text.h"

namespace stint {

// A sum in words, as a mean over the runs.
class HeapWords {
 public:
  explicit HeapWords(const HeapView& view) : runs_(std::max(view.profile.runs, 1U)) {}

  std::string bytes(std::uint64_t sum) const {
    return readable_bytes(static_cast<double>(sum) / runs_);
  }
  std::string count(std::uint64_t sum) const { return readable_count(mean(sum)); }
  std::string count(std::uint64_t sum, std::string_view noun) const {
    return counted(mean(sum), noun);
  }
  std::string allocated(const HeapAmounts& of) const {
    return bytes(of.allocated_bytes) + " in " + count(of.allocations, "allocation");
  }
  std::string unfreed(const HeapAmounts& of) const {
    return bytes(of.unfreed_bytes) + " in " + count(of.unfreed_blocks, "block");
  }

 private:
  std::uint64_t mean(std::uint64_t sum) const {
    return sum / runs_ + (sum % runs_ * 2 >= runs_ ? 1 : 0);
  }

  std::uint32_t runs_;
};

// The few lines that head every text report of a profile that has a heap.
void write_heap_totals(const HeapView& view, const Terminal& terminal, OutputFile& out);

}  // namespace stint
