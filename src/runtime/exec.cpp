#include "runtime/exec.h"

#include <spawn.h>
#include <unistd.h>

#include <cstdarg>

#include "runtime/next_symbol.h"
#include "runtime/process.h"
#include "runtime/waiting.h"

namespace stint::runtime {
namespace {

using Words = char* const*;
using Exec = int(const char*, Words, Words);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*,
                  Words, Words);

Exec* libc_execve;
Exec* libc_execvpe;
int (*libc_fexecve)(int, Words, Words);

void note_spawned(pid_t child) {
  __atomic_fetch_add(&image->spawns, 1, __ATOMIC_RELAXED);
  image->last_spawned = child;
}

template <typename Function, typename... Args>
int replace_program(Function* exec, Args... args) {
  if (!is_recording()) return exec(args...);
  const auto pid = static_cast<pid_t>(system_call(SYS_getpid));
  // The child of a vfork still works in its parent's image.
  const bool is_own_image = pid == image->pid;
  if (is_own_image) {
    image->exec_time = now();
  } else {
    note_spawned(pid);
  }
  const int result = exec(args...);
  if (is_own_image) {
    image->exec_time = 0;
  } else {
    __atomic_fetch_sub(&image->spawns, 1, __ATOMIC_RELAXED);
  }
  return result;
}

// `arguments` holds the words after `first`, a null, and perhaps an environment.
int exec_list(Exec* exec, const char* file, const char* first, va_list arguments,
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
int spawn(NextSymbol<Spawn>& next, pid_t* result, Args... args) {
  pid_t child = 0;
  const int error = next(&child, args...);
  if (error != 0) return error;
  note_spawned(child);
  if (result != nullptr) *result = child;
  return 0;
}

}  // namespace

void find_exec_functions() {
  libc_execve = next_symbol<Exec>("execve");
  libc_execvpe = next_symbol<Exec>("execvpe");
  libc_fexecve = next_symbol<int(int, Words, Words)>("fexecve");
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
  static NextSymbol<Spawn> next{"posix_spawn", "GLIBC_2.15"};
  return spawn(next, child, path, actions, attributes, words, environment);
}

STINT_EXPORT int posix_spawnp(pid_t* child, const char* file,
                              const posix_spawn_file_actions_t* actions,
                              const posix_spawnattr_t* attributes, Words words, Words environment) {
  static NextSymbol<Spawn> next{"posix_spawnp", "GLIBC_2.15"};
  return spawn(next, child, file, actions, attributes, words, environment);
}

}  // namespace stint::runtime
