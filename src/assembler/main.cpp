// Stands in for `as` when gcc runs under `stint cc`: puts sleds into the assembly, then hands it to
// the real assembler. It needs only the C++ library, so that the runtime can be built alone.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>
#include <string_view>
#include <vector>

#include "assembler/real_assembler.h"
#include "assembler/sleds.h"

namespace {

bool replace_standard_input(std::string_view text) {
  const int file = memfd_create("assembly", 0);
  FILE* stream = file >= 0 ? fdopen(file, "w") : nullptr;
  return stream != nullptr && std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fseek(stream, 0, SEEK_SET) == 0 && dup2(file, STDIN_FILENO) >= 0;
}

// gcc names the input last, or with -pipe names none.
bool rewrite_input(std::vector<const char*>& words) {
  const std::string_view last = words.back();
  const bool is_named =
      words.size() > 1 && !last.starts_with('-') && std::string_view(words.end()[-2]) != "-o";
  std::ostringstream input;
  input << std::ifstream(is_named ? words.back() : "/dev/stdin").rdbuf();
  if (is_named && !stint::has_hook_calls(input.view())) return true;
  if (is_named) words.pop_back();
  return replace_standard_input(stint::insert_sleds(input.view()));
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<const char*> words(argv, argv + argc);
  const std::string assembler = stint::real_assembler();
  words.front() = assembler.c_str();
  const bool only_asks = argc == 2 && words.back()[0] == '-';  // Such as --version.
  if (only_asks || rewrite_input(words)) {
    words.push_back(nullptr);
    execvp(words.front(), const_cast<char**>(words.data()));
  }
  std::perror("stint: cannot run the assembler");
  return 1;
}
