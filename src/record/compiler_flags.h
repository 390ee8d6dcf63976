// What `stint cc` adds to a compiler's command line.
#pragma once

#include "record/process.h"

namespace stint {

enum class Hooks : std::uint8_t {
  none,
  sleds,  // Patched at run time.
  calls,  // Ordinary calls, for systems that forbid patching.
};

// `command` may start with a launcher such as ccache. The result names a descriptor of this
// process, so run it with become().
Words with_stint_flags(Words command, Hooks hooks);

}  // namespace stint
