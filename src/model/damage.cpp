#include "model/damage.h"

#include <algorithm>
#include <array>

namespace stint {
namespace {

// Sound files draw these, for what their program or their recorder did.
constexpr auto kHarmlessImportWarnings = std::to_array<std::string_view>(
    {"already_live", "double_free", "exit_without_entry", "invalid_free", "missing_duration",
     "missing_exit", "partial_overlap", "rounded_weight", "skipped_flow", "skipped_object",
     "skipped_phase", "skipped_samples", "stale_bytes", "time_backwards", "title_or_stack",
     "two_weights", "unclosed_frame", "unknown_frame"});

}  // namespace

const Warning* first_damage(std::span<const Warning> warnings, Provenance provenance) {
  const auto found = std::ranges::find_if(warnings, [&](const Warning& warning) {
    return provenance == Provenance::imported
               ? std::ranges::count(kHarmlessImportWarnings, warning.kind) == 0
               : warning.kind == "cut_file" || warning.kind.starts_with("damaged_");
  });
  return found != warnings.end() ? &*found : nullptr;
}

}  // namespace stint
