#include "record/control/channel.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>
#include <fstream>
#include <memory>

#include "format/raw.h"
#include "record/process.h"
#include "record/session.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/proc_files.h"

namespace stint {
namespace {

constexpr long kLongestSaveSeconds = 600;

// Recorded programs and their launchers keep the session's file mapped.
std::filesystem::path mapped_session_file(int pid) {
  if (!is_running(pid)) throw Error("process {}: there is no such process", pid);
  std::ifstream maps(memory_file(pid, "maps"));
  if (!maps) throw Error("process {}: it belongs to another user", pid);
  for (std::string line; std::getline(maps, line);) {
    std::filesystem::path path = line.substr(std::min(line.find('/'), line.size()));
    if (path.filename() == raw::kSessionFile &&
        path.parent_path().filename().string().starts_with(kSessionFolderPrefix)) {
      return path;
    }
  }
  throw Error("process {}: it is not being recorded; start it with stint run", pid);
}

std::shared_ptr<raw::Session> map_session_header(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file) throw errno_error(path.string(), "open");
  raw::Session copy{};
  if (read(file.get(), &copy, sizeof copy) != sizeof copy || copy.magic != raw::kSessionMagic ||
      copy.version != raw::kVersion) {
    throw Error("{}: offset 0: this session belongs to another version of stint", path.string());
  }
  void* header = mmap(nullptr, sizeof copy, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (header == MAP_FAILED) throw errno_error(path.string(), "open");
  return {static_cast<raw::Session*>(header), [](raw::Session* at) { munmap(at, sizeof(*at)); }};
}

}  // namespace

std::string ask_collector(int pid, raw::RequestKind kind, const std::string& destination) {
  const std::filesystem::path path = mapped_session_file(pid);
  const std::shared_ptr<raw::Session> session = map_session_header(path);
  const std::filesystem::path link = destination_link(path.parent_path(), getpid());
  std::filesystem::remove(link);
  if (!destination.empty()) {
    std::filesystem::create_symlink(std::filesystem::absolute(destination), link);
  }

  raw::Control& control = session->control;
  std::string answer;
  bool has_failed = false;
  const auto read_answer = [&] {
    answer.assign(control.answer.data(), strnlen(control.answer.data(), control.answer.size()));
    has_failed = control.has_failed != 0;
  };
  if (!open_channel(control).ask({kind, getpid(), 0}, session->collector, kLongestSaveSeconds,
                                 read_answer)) {
    throw Error("process {}: its collector does not answer; stint report {} reads it as it is", pid,
                path.parent_path().string());
  }
  if (has_failed) throw Error("{}", answer);
  return destination.empty() ? answer : destination;
}

}  // namespace stint
