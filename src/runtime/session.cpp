#include "runtime/session.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>

#include "format/stub_abi.h"
#include "runtime/control.h"
#include "runtime/memory.h"
#include "runtime/next_symbol.h"
#include "runtime/path_builder.h"

namespace stint::runtime {
namespace {

// libc's own: the program may define a clock_gettime too.
int (*libc_clock_gettime)(clockid_t, timespec*);

std::string_view find_session_folder(char** environment) {
  const std::string_view name = abi::kSessionVariable;
  for (; *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    if (!entry.starts_with(name) || entry.size() == name.size() || entry[name.size()] != '=')
      continue;
    // Servers overwrite their environment to change what `ps` shows.
    const std::size_t length = entry.size() - name.size() - 1;
    char* copy = allocate<char>(length + 1);
    if (copy == nullptr) break;
    std::copy_n(entry.end() - length, length, copy);
    return {copy, length};
  }
  return {};
}

}  // namespace

raw::Session session;
std::string_view session_folder;

bool join_session(char** environment) {
  if (getauxval(AT_SECURE) != 0) return false;
  session_folder = find_session_folder(environment);
  if (session_folder.empty()) return false;

  PathBuilder path;
  path << session_folder << "/" << raw::kSessionFile;
  const long file = system_call(SYS_openat, AT_FDCWD, path.c_str(), O_RDWR);
  if (file < 0) return false;
  const bool is_whole = system_call(SYS_read, file, &session, sizeof(session)) == sizeof(session);
  const long shared =
      system_call(SYS_mmap, nullptr, sizeof(session), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (is_whole && shared > 0) control = &reinterpret_cast<raw::Session*>(shared)->control;
  system_call(SYS_close, file);

  libc_clock_gettime = next_symbol<int(clockid_t, timespec*)>("clock_gettime");
  if (session.heap != 0 && is_linked_in()) return false;
  return session.magic == raw::kSessionMagic && session.version == raw::kVersion;
}

// This runs in the vDSO, which uses no vector registers.
void read_monotonic_clock(raw::Ticks& time) {
  timespec reading{};
  libc_clock_gettime(CLOCK_MONOTONIC, &reading);
  time = raw::nanoseconds(reading);
}

}  // namespace stint::runtime
