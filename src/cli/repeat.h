#pragma once

#include <cstdint>

#include "record/options.h"

namespace stint {

// Runs the command `runs` times, one after another, into one file. A signal, or a failure to
// record, ends the series early. The result is the first status that is not 0.
int record_repeatedly(const RecordOptions& options, std::uint32_t runs);

}  // namespace stint
