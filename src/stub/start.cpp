// Linked into instrumented executables. Where the environment asks for a recording and none is
// under way, it restarts the program through `stint run --in-place`, before any constructor has
// run.
#include <sys/auxv.h>
#include <unistd.h>

#include <cstring>

#include "format/stub_abi.h"

namespace {

// Not const, so that the compiler cannot assume the marker.
[[gnu::used]] char tool_path[stint::abi::kToolPathBytes] = STINT_TOOL_PATH_MARKER;

// getenv does not work this early.
char* find_variable(char** environment, const char* name) {
  const std::size_t length = std::strlen(name);
  for (char** entry = environment; *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') {
      return (*entry)[length + 1] != '\0' ? *entry + length + 1 : nullptr;
    }
  }
  return nullptr;
}

bool wants_recording(char** environment) {
  return getauxval(AT_SECURE) == 0 &&
         find_variable(environment, stint::abi::kSessionVariable) == nullptr &&
         (find_variable(environment, stint::abi::kOutputVariable) != nullptr ||
          find_variable(environment, stint::abi::kReportVariable) != nullptr);
}

void restart_under_stint(int argc, char** argv, char** environment) {
  if (!wants_recording(environment)) return;

  const char* const head[] = {"stint", "run", "--in-place",
                              reinterpret_cast<const char*>(getauxval(AT_EXECFN)), "--"};
  auto* words = static_cast<char**>(__builtin_alloca(sizeof(head) + (argc + 1) * sizeof(char*)));
  std::memcpy(words, head, sizeof(head));
  std::memcpy(words + sizeof(head) / sizeof(*head), argv, (argc + 1) * sizeof(char*));

  if (tool_path[0] == '/') execve(tool_path, words, environment);
  environ = environment;
  execvp("stint", words);
}

[[gnu::used, gnu::section(".preinit_array")]] void (*start)(int, char**,
                                                            char**) = restart_under_stint;

}  // namespace
