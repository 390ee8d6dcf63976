// How time differs between ranks or threads.
#pragma once

#include <optional>

#include "report/profile/section.h"
#include "report/table/terminal.h"
#include "support/json_writer.h"
#include "support/output_file.h"

namespace stint {

// The spread that the options ask for; unasked, that over ranks if there are several.
std::optional<Spread> reported_spread(const Section& merged);

// Each member's time and the straggler, then each function's minimum, mean and maximum.
void write_spread(const Spread& spread, const Section& merged, const Terminal& terminal,
                  OutputFile& out);
void write_json(const Spread& spread, const Section& merged, JsonWriter& json);

}  // namespace stint
