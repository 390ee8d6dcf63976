// Writes the manual pages and the bash completion into an installation's share/ folder.
#include <cstdio>
#include <exception>
#include <filesystem>

#include "cli/commands.h"
#include "manual/completion.h"
#include "manual/man_page.h"
#include "support/error.h"

namespace stint::manual {
namespace {

template <typename Writer, typename Subject>
void write_file(const std::filesystem::path& path, Writer write, const Subject& subject) {
  std::filesystem::create_directories(path.parent_path());
  OutputFile out(path);
  write(subject, out);
  out.commit();
}

void write_all(const std::filesystem::path& share) {
  const std::vector<cli::Command> commands = cli::all_commands();
  write_file(share / "bash-completion/completions/stint", write_bash_completion, commands);
  for (const cli::Command& command : commands) {
    write_file(share / fmt::format("man/man1/stint-{}.1", command.name), write_command_page,
               command);
  }
  // Last, because the build takes this page to mean that all were written.
  write_file(share / "man/man1/stint.1", write_overview_page, commands);
}

}  // namespace
}  // namespace stint::manual

int main(int argc, char** argv) try {
  if (argc != 2) throw stint::Error("give the folder to write into");
  stint::manual::write_all(argv[1]);
} catch (const std::exception& error) {
  fmt::print(stderr, "stint_manual: {}\n", error.what());
  return 2;
}
