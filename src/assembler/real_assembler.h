#pragma once

#include <string>

namespace stint {

// The assembler that the calling gcc would have run in place of this program: that of a -B folder,
// that of its own toolchain, or plain "as", to be found on PATH.
std::string real_assembler();

}  // namespace stint
