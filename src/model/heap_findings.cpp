#include "model/heap_findings.h"

#include <fmt/format.h>

#include <array>

namespace stint {

void FindingLog::add(HeapFinding finding) {
  Group& group = groups_[{finding.kind, finding.stack, finding.allocated_at, finding.freed_at}];
  if (group.listed >= (finding.stack == kNoStack ? most_without_stacks_ : 1)) {
    findings_[group.last].count += finding.count;
    return;
  }
  group = {findings_.size(), group.listed + 1};
  findings_.push_back(std::move(finding));
}

std::string_view name_of(HeapFinding::Kind kind) {
  static constexpr std::array<std::string_view, 6> kNames = {
      "invalid_free", "double_free", "already_live", "misaligned", "overlap", "shared_cache_line"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string describe(const HeapFinding& finding) {
  static constexpr std::array<std::string_view, 6> kSentences = {
      "invalid free of {0:#x}, which is not a live block",
      "double free of {0:#x}, an invalid free of a block that was freed before",
      "the new block at {0:#x} is already live, and replaces the old one",
      "the new block at {0:#x} is misaligned",
      "the new block at {0:#x} overlaps the live block at {1:#x}",
      "the new block at {0:#x} shares cache line {1:#x} with blocks of thread {2}"};
  const std::span<const std::int64_t> threads = finding.threads;
  return fmt::format(
      "record {}, thread {}: {}", finding.record, threads.front(),
      fmt::format(fmt::runtime(kSentences.at(static_cast<std::size_t>(finding.kind))),
                  finding.address, finding.other_address, fmt::join(threads.subspan(1), ", ")));
}

void warn_of_findings(const std::vector<HeapFinding>& findings, std::vector<Warning>& warnings) {
  for (const HeapFinding& finding : findings)
    add_warning(warnings, name_of(finding.kind), finding.count, describe(finding));
}

}  // namespace stint
