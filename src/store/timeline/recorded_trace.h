// The events of a recording that was made with a timeline.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "model/trace.h"
#include "store/timeline/pages.h"
#include "store/timeline/timeline.h"

namespace stint {

// Calls `visit` for at least those batches that reach into `wanted`, and adds any damage to the
// list.
using BatchSource = std::function<void(TickSpan wanted, std::vector<Warning>& damage,
                                       const std::function<void(const PageBatch&)>& visit)>;

// `profile` is the whole recording's. What streaming finds missing or damaged goes into
// `warnings`, which must outlive the trace.
std::unique_ptr<Trace> open_recorded_trace(std::string file, Profile profile, Timeline timeline,
                                           BatchSource batches, Window window,
                                           std::vector<Warning>& warnings);

}  // namespace stint
