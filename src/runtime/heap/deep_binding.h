#pragma once

namespace stint::runtime {

// A library that is loaded with RTLD_DEEPBIND finds libc's allocator before stint's wrappers, and
// so does dlsym on a library's handle. This makes libc's own symbols lead to the wrappers as well.
void redirect_libc_symbols();

}  // namespace stint::runtime
