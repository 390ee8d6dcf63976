// What counts as the system's code, and not the program's own.
#pragma once

#include <string_view>

#include "model/function.h"
#include "model/heap.h"

namespace stint {

// Of a function in one of the C++ library's namespaces.
bool is_standard_name(std::string_view name);

// In the system's libraries or headers, or a template of the C++ library.
bool is_system_code(const Function& function);

// In a system header or a runtime module. Other installed libraries decide for themselves what they
// allocate, so their frames are kept.
bool is_library_frame(const HeapFrame& frame);

}  // namespace stint
