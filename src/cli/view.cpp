#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <thread>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/page.h"
#include "support/error.h"
#include "support/temporary_file.h"
#include "support/text.h"

namespace stint::cli {
namespace {

struct ViewRequest {
  std::string file;
  InputOptions input;
  std::string output;
  std::string browser = "xdg-open";
};

// Readable by its owner alone. It has to outlive this process, as the browser does.
std::string claim_temporary_page() {
  constexpr std::string_view kSuffix = ".html";
  std::string path = temporary_folder() / fmt::format("stint-XXXXXX{}", kSuffix);
  if (!Descriptor(mkostemps(path.data(), kSuffix.size(), O_CLOEXEC))) {
    throw errno_error(path, "write");
  }
  return path;
}

// A browser that starts in the foreground runs until it is closed, so only a quick failure counts.
bool open_in_browser(std::string browser, std::string page) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  const std::array<char*, 3> words = {browser.data(), page.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, browser.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return false;
  constexpr int kLooks = 100;
  for (int look = 0; look < kLooks; ++look) {
    if (int status = 0; waitpid(child, &status, WNOHANG) == child) return status == 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

int run_view(const ViewRequest& request) {
  if (request.output == "-") throw Error("a browser needs a file; use: stint report --format html");
  check_not_input(request.output, request.file);
  Input input(request.file, request.input, Input::Events::wanted);
  const std::string page =
      std::filesystem::absolute(request.output.empty() ? claim_temporary_page() : request.output);
  OutputFile out(page);
  write_html_report(input.profile(), sketch_of(input), request.file, {}, out);
  out.commit();
  fmt::print("{}\n", printable(page));
  std::fflush(stdout);
  if (!open_in_browser(request.browser, page)) {
    fmt::print(stderr, "stint: {} could not show the page; open it in a browser, or set BROWSER\n",
               printable(request.browser));
  }
  return 0;
}

}  // namespace

Command view_command() {
  const auto request = std::make_shared<ViewRequest>();
  std::vector<Option> options = {
      {"FILE", &request->file, "A recording, or another tool's trace"},
      {"-o,--output", &request->output, "Keep the page here, and not in a temporary file", "OUT"},
      {"--browser", &request->browser, "Open the page with this program", "PROGRAM", {}, "BROWSER"},
  };
  add_group(options, "Input", input_options(request->input));
  return {.name = "view",
          .summary = "Explore a profile in a web browser",
          .details = "It writes one HTML file, which works offline, and prints its path.",
          .example = "stint view app.stint",
          .options = std::move(options),
          .run = [request] { return run_view(*request); }};
}

}  // namespace stint::cli
