// A forked child gets a file of its own, and carries on in the frames that it inherited.
#pragma once

namespace stint::runtime {

void follow_forks();

}  // namespace stint::runtime
