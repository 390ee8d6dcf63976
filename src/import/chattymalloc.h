// chattymalloc traces: a bare array of allocator calls, with or without their durations.
#pragma once

#include <memory>

#include "import/byte_stream.h"
#include "model/profile.h"

namespace stint {

enum class ChattyLayout : std::uint8_t { detect, timed, untimed };

bool is_chattymalloc(ByteStream& bytes);

// With `keep_events`, Heap::events reads `bytes` again, and must not outlive it.
Profile read_chattymalloc(ByteStream& bytes, ChattyLayout layout, bool keep_events);

}  // namespace stint
