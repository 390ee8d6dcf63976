#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace stint {

// Where the objects start that have `quoted_key`, in order. Each is found by reading back from its
// key, so damage before it does not matter.
std::vector<std::size_t> objects_with_key(std::string_view json, std::string_view quoted_key);

}  // namespace stint
