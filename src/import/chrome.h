// Chrome's Trace Event Format, as an array of events or an object with "traceEvents".
#pragma once

#include <memory>
#include <variant>

#include "import/byte_stream.h"
#include "model/builder.h"
#include "model/profile.h"

namespace stint {

bool is_chrome_json(ByteStream& bytes);

// Reads the whole file. One with samples and no calls has no events, and gives a Profile.
// `keep_details` holds on to each call's "detail" argument, for consumers of the events.
std::variant<Profile, std::unique_ptr<EventSource>> read_chrome_json(ByteStream& bytes,
                                                                     bool keep_details);

}  // namespace stint
