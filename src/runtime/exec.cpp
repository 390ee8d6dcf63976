#include "runtime/exec.h"

#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <string_view>

#include "runtime/next_symbol.h"
#include "runtime/process.h"
#include "runtime/waiting.h"

namespace stint::runtime {
namespace {

using Words = char* const*;
using Exec = int(const char*, Words, Words);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*,
                  Words, Words);

NextSymbol<Exec> libc_execve{"execve"};
NextSymbol<Exec> libc_execvpe{"execvpe"};
NextSymbol<int(int, Words, Words)> libc_fexecve{"fexecve"};

void note_spawned(pid_t child) {
  __atomic_fetch_add(&image->spawns, 1, __ATOMIC_RELAXED);
  image->last_spawned = child;
}

// A script that preloads its own allocator would drop the runtime. This calls `start(environment)`
// with the runtime put back, unless the environment has left the session altogether.
template <typename Start>
int with_runtime_preloaded(Words environment, Start start) {
  constexpr std::string_view kPreload = "LD_PRELOAD=";
  std::size_t count = 0;
  Words preload = nullptr;
  bool is_in_session = false;
  for (; environment != nullptr && environment[count] != nullptr; ++count) {
    const std::string_view entry = environment[count];
    if (entry.starts_with(kPreload)) preload = &environment[count];
    is_in_session = is_in_session || entry.starts_with(abi::kSessionVariable);
  }
  if (!is_recording() || is_linked_in() || !is_in_session || preload == nullptr ||
      std::string_view(*preload).find("libstint_") != std::string_view::npos) {
    return start(environment);
  }

  const std::string_view runtime = module_at(address_of(&note_spawned)).path;
  const std::string_view others = *preload + kPreload.size();
  auto* entry =
      static_cast<char*>(__builtin_alloca(kPreload.size() + runtime.size() + others.size() + 2));
  char* end = entry;
  for (const std::string_view part : {kPreload, runtime, std::string_view(":"), others}) {
    end = std::copy_n(part.data(), part.size(), end);
  }
  *end = '\0';
  auto** changed = static_cast<char**>(__builtin_alloca((count + 1) * sizeof(char*)));
  std::copy_n(environment, count + 1, changed);
  changed[preload - environment] = entry;
  return start(changed);
}

template <typename Function, typename File>
int replace_program(NextSymbol<Function>& exec, File file, Words words, Words environment) {
  if (!is_recording()) return exec(file, words, environment);
  const auto pid = static_cast<pid_t>(system_call(SYS_getpid));
  // The child of a vfork still works in its parent's image.
  const bool is_own_image = pid == image->pid;
  if (is_own_image) {
    image->exec_time = now();
  } else {
    note_spawned(pid);
  }
  const int result =
      with_runtime_preloaded(environment, [&](Words with) { return exec(file, words, with); });
  if (is_own_image) {
    image->exec_time = 0;
  } else {
    __atomic_fetch_sub(&image->spawns, 1, __ATOMIC_RELAXED);
  }
  return result;
}

// `arguments` holds the words after `first`, a null, and perhaps an environment.
int exec_list(NextSymbol<Exec>& exec, const char* file, const char* first, va_list arguments,
              bool has_environment) {
  std::size_t count = 1;
  va_list counting;
  va_copy(counting, arguments);
  for (const char* word = first; word != nullptr; word = va_arg(counting, const char*)) ++count;
  va_end(counting);

  auto** words = static_cast<char**>(__builtin_alloca(count * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  for (std::size_t index = 1; index < count; ++index) words[index] = va_arg(arguments, char*);
  return replace_program(exec, file, words, has_environment ? va_arg(arguments, Words) : environ);
}

template <typename... Args>
int spawn(NextSymbol<Spawn>& next, pid_t* result, Words environment, Args... args) {
  pid_t child = 0;
  const int error =
      with_runtime_preloaded(environment, [&](Words with) { return next(&child, args..., with); });
  if (error != 0) return error;
  note_spawned(child);
  if (result != nullptr) *result = child;
  return 0;
}

}  // namespace

void find_exec_functions() {
  libc_execve.load();
  libc_execvpe.load();
  libc_fexecve.load();
}

STINT_EXPORT int execve(const char* path, Words words, Words environment) noexcept {
  return replace_program(libc_execve, path, words, environment);
}

STINT_EXPORT int execv(const char* path, Words words) noexcept {
  return replace_program(libc_execve, path, words, environ);
}

STINT_EXPORT int execvpe(const char* file, Words words, Words environment) noexcept {
  return replace_program(libc_execvpe, file, words, environment);
}

STINT_EXPORT int execvp(const char* file, Words words) noexcept {
  return replace_program(libc_execvpe, file, words, environ);
}

STINT_EXPORT int fexecve(int file, Words words, Words environment) noexcept {
  return replace_program(libc_fexecve, file, words, environment);
}

#define STINT_EXEC_LIST(name, exec, has_environment)                             \
  STINT_EXPORT int name(const char* file, const char* first, ...) noexcept {     \
    va_list arguments;                                                           \
    va_start(arguments, first);                                                  \
    const int result = exec_list(exec, file, first, arguments, has_environment); \
    va_end(arguments);                                                           \
    return result;                                                               \
  }
STINT_EXEC_LIST(execl, libc_execve, false)
STINT_EXEC_LIST(execle, libc_execve, true)
STINT_EXEC_LIST(execlp, libc_execvpe, false)

STINT_EXPORT int posix_spawn(pid_t* child, const char* path,
                             const posix_spawn_file_actions_t* actions,
                             const posix_spawnattr_t* attributes, Words words, Words environment) {
  static NextSymbol<Spawn> next{"posix_spawn", kSpawnVersion};
  return spawn(next, child, environment, path, actions, attributes, words);
}

STINT_EXPORT int posix_spawnp(pid_t* child, const char* file,
                              const posix_spawn_file_actions_t* actions,
                              const posix_spawnattr_t* attributes, Words words, Words environment) {
  static NextSymbol<Spawn> next{"posix_spawnp", kSpawnVersion};
  return spawn(next, child, environment, file, actions, attributes, words);
}

}  // namespace stint::runtime
