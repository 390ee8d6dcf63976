#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/heap.h"
#include "model/warnings.h"

namespace stint {

// Collects findings in bounded space, and loses none from the counts.
class FindingLog {
 public:
  // `most_without_stacks` is how many of a kind are listed before the last stands for the rest.
  explicit FindingLog(std::uint64_t most_without_stacks = 1000)
      : most_without_stacks_(most_without_stacks) {}

  void add(HeapFinding finding);
  const std::vector<HeapFinding>& all() const { return findings_; }

 private:
  struct Group {
    std::size_t last = 0;
    std::uint64_t listed = 0;
  };

  std::uint64_t most_without_stacks_;
  std::vector<HeapFinding> findings_;
  absl::flat_hash_map<std::tuple<HeapFinding::Kind, StackId, StackId, StackId>, Group> groups_;
};

// In snake_case, for scripts.
std::string_view name_of(HeapFinding::Kind kind);

// One sentence, with the record and the addresses.
std::string describe(const HeapFinding& finding);

void warn_of_findings(const std::vector<HeapFinding>& findings, std::vector<Warning>& warnings);

}  // namespace stint
