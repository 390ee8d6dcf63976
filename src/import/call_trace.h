// java-callgraph's call traces: a line ">[DEPTH][THREAD]NAME=TIME" for each entry, "<" for an exit.
#pragma once

#include <memory>

#include "import/byte_stream.h"
#include "model/builder.h"

namespace stint {

bool is_call_trace(ByteStream& bytes);
std::unique_ptr<EventSource> open_call_trace(ByteStream& bytes);

}  // namespace stint
