// coreprof files: a header of counts, then each thread's events as a word and a timestamp.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "import/byte_stream.h"
#include "model/builder.h"

namespace stint {

bool is_coreprof(ByteStream& bytes);

// Keeps only the events that `only` lists, by id or name; all of them if it is empty.
std::unique_ptr<EventSource> open_coreprof(ByteStream& bytes, std::span<const std::string> only);

}  // namespace stint
