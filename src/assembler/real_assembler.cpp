#include "assembler/real_assembler.h"

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>

namespace stint {

std::string real_assembler() {
  // gcc tells its children its name, and its options quoted for a shell. Asking it again without
  // this program's folder, which an LTO link also puts in COMPILER_PATH, repeats its search.
  constexpr const char* kQuestion = R"(
    eval "set -- $COLLECT_GCC_OPTIONS"
    previous=
    for option; do
      shift
      [ "$previous" = -B ] && [ ! "$option/as" -ef /proc/$PPID/exe ] && set -- "$@" "-B$option"
      previous=$option
    done
    unset COMPILER_PATH
    [ -n "$COLLECT_GCC" ] && exec "$COLLECT_GCC" "$@" -print-prog-name=as)";

  std::array<char, PATH_MAX> answer{};
  FILE* const output = popen(kQuestion, "r");  // NOLINT(cert-env33-c): the command is a constant.
  if (output == nullptr) return "as";
  const bool has_answer = std::fgets(answer.data(), answer.size(), output) != nullptr;
  if (pclose(output) != 0 || !has_answer) return "as";
  return {answer.data(), std::strcspn(answer.data(), "\n")};
}

}  // namespace stint
