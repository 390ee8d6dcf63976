#include "report/profile/views.h"

#include "support/cpp_names.h"

namespace stint {
namespace {

constexpr std::size_t kNameInWarning = 60;

Listing listing_of_view(const Section& section, std::vector<Warning>& warnings) {
  switch (section.options.view) {
    case View::tree:
      return tree_listing(section);
    case View::callers:
      return callers_listing(section);
    case View::edges:
      return edges_listing(section);
    case View::lines:
      return lines_listing(section, warnings);
    default:
      return flat_listing(section);
  }
}

// The rows that `applies` to: how many, and the name of the one with the most `weight`.
template <typename Applies, typename Weight>
std::pair<std::uint64_t, std::string> worst_of(const Section& section, Applies applies,
                                               Weight weight) {
  std::uint64_t count = 0;
  const FlatRow* worst = nullptr;
  for (const FlatRow& row : section.flat) {
    if (!applies(row)) continue;
    ++count;
    if (worst == nullptr || row.*weight > worst->*weight) worst = &row;
  }
  if (worst == nullptr) return {};
  return {count, shorten_name(section.function(worst->function).name, kNameInWarning)};
}

}  // namespace

Listing chosen_listing(const Section& section, std::vector<Warning>& warnings) {
  Listing listing = listing_of_view(section, warnings);
  if (!section.options.columns.empty()) listing.table.choose_columns(section.options.columns);
  return listing;
}

std::vector<Warning> report_warnings(const Section& merged) {
  std::vector<Warning> warnings = merged.profile.warnings;

  // Any function that is over in nanoseconds drowns. It matters if the error could change a share.
  constexpr Cost kNegligibleNs = 1'000'000;
  const Cost noticeable = std::max((merged.sum.self - merged.sum.preempted()) / 100, kNegligibleNs);
  const auto [drowned, most_drowned] = worst_of(
      merged,
      [&](const FlatRow& row) {
        const Cost corrected =
            row.self - row.preempted() - (merged.options.uncorrected ? row.overhead : 0);
        return row.overhead > corrected && row.overhead > noticeable;
      },
      &FlatRow::overhead);
  add_warning(warnings, "overhead_dominates", drowned,
              fmt::format("Timing cost more than {} itself did, so its time and its rank are "
                          "unreliable.",
                          most_drowned));

  const auto [partial, most_untimed] = worst_of(
      merged, [](const FlatRow& row) { return row.partial; }, &FlatRow::untimed_calls);
  add_warning(warnings, "untimed_calls", partial,
              fmt::format("Calls of {} were counted but neither timed nor sampled; their time is "
                          "in the self time of their callers.",
                          most_untimed));
  return warnings;
}

}  // namespace stint
