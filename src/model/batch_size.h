#pragma once

#include <cstddef>

namespace stint {

// A fuzzer's inputs are small, and must still cross the edges of buffers and batches.
constexpr std::size_t batch_size(std::size_t usual) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  return usual / 1024;
#else
  return usual;
#endif
}

}  // namespace stint
