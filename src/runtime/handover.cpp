#include "runtime/handover.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>

#include <cerrno>

#include "runtime/arena.h"
#include "runtime/path_builder.h"
#include "runtime/session.h"

namespace stint::runtime {

void admit_collector() { system_call(SYS_prctl, PR_SET_PTRACER, session.collector); }

void hand_over_to_collector() {
  if (session.has_launcher != 0 || image->pid != session.pid) return;
  // The collector watches for the image's end, and holds this lock until it is done or dead.
  PathBuilder path;
  path << session_folder << "/" << raw::kSessionFile;
  const long file = system_call(SYS_openat, AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC);
  while (system_call(SYS_flock, file, LOCK_SH) == -EINTR) {
  }
  system_call(SYS_close, file);
}

}  // namespace stint::runtime
