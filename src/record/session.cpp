#include "record/session.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstdlib>
#include <ctime>
#include <fstream>
#include <numeric>

#include "format/stub_abi.h"
#include "record/detach.h"
#include "record/installation.h"
#include "record/machine_clock.h"
#include "support/error.h"

namespace stint {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOutputLink = "output";
constexpr std::size_t kClockReadings = 2000;

// In memory: write-back, or a home folder on NFS, would stall the program.
fs::path sessions_folder() {
  const char* chosen = std::getenv("STINT_TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? fs::absolute(chosen) : "/dev/shm";
}

std::string session_prefix() { return fmt::format("{}{}-", kSessionFolderPrefix, geteuid()); }

void describe_clock(raw::Session& header, bool wants_monotonic) {
  header.clock_fell_back = !wants_monotonic && !can_trust_cycle_counter();
  header.clock_source = wants_monotonic || header.clock_fell_back ? raw::ClockSource::monotonic
                                                                  : raw::ClockSource::cycle_counter;
  header.ticks_per_second = measure_ticks_per_second(header.clock_source);

  const std::vector<raw::Ticks> gaps = measure_clock_readings(header.clock_source, kClockReadings);
  const std::size_t undisturbed = gaps.size() * 95 / 100;
  const double ps_per_tick = 1e12 / static_cast<double>(header.ticks_per_second);
  const double sum = std::accumulate(gaps.data(), gaps.data() + undisturbed, 0.0);
  header.clock_read_ps =
      static_cast<std::uint64_t>(sum / static_cast<double>(undisturbed) * ps_per_tick);
  header.clock_resolution_ps = static_cast<std::uint64_t>(
      static_cast<double>(measure_resolution(header.clock_source)) * ps_per_tick);
}

std::string initial_contents(const RecordOptions& options, const fs::path& folder) {
  const std::string command =
      fmt::format("{}", fmt::join(options.command, std::string{raw::kWordSeparator}));
  raw::Session header{};
  header.magic = raw::kSessionMagic;
  header.version = raw::kVersion;
  header.command_bytes = static_cast<std::uint32_t>(command.size());
  header.date = std::time(nullptr);
  header.cpu_clock = options.cpu_clock;
  header.heap = options.heap;
  header.heap_without_stacks = options.heap_without_stacks;
  header.heap_events = options.timeline.mode == raw::TimelineMode::whole;
  header.time_all = options.time_all;
  header.sampling = options.sampling;
  gethostname(header.host.data(), header.host.size() - 1);
  describe_clock(header, options.monotonic_clock);
  describe_timeline(options.timeline, folder, header);

  std::string contents(reinterpret_cast<const char*>(&header), sizeof(header));
  contents.resize(raw::kHeaderBytes);
  return contents + command;
}

// The program's own preloads stay, after ours, so that it keeps its allocator.
std::string preload_list(const std::string& runtime) {
  std::string list = runtime;
  const char* inherited = std::getenv("LD_PRELOAD");
  for (const auto word : absl::StrSplit(inherited != nullptr ? inherited : "",
                                        absl::ByAnyChar(": "), absl::SkipEmpty())) {
    const std::string entry(word);
    if (!fs::path(entry).filename().string().starts_with("libstint_")) list += ":" + entry;
  }
  return list;
}

raw::Session read_header(const fs::path& folder) {
  raw::Session header{};
  std::ifstream(folder / raw::kSessionFile).read(reinterpret_cast<char*>(&header), sizeof(header));
  return header;
}

}  // namespace

Session::Session(const RecordOptions& options) {
  std::string name = sessions_folder() / (session_prefix() + "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("{}: cannot make a folder for live data: {}; set STINT_TMPDIR to another place",
                sessions_folder().string(), std::strerror(errno));
  }
  folder_ = name;

  const fs::path path = folder_ / raw::kSessionFile;
  const std::string contents = initial_contents(options, folder_);
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  lock_ = above_standard_streams(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)));
  void* mapping = MAP_FAILED;
  if (file && file.write_all(contents) && flock(lock_.get(), LOCK_EX) == 0) {
    mapping = mmap(nullptr, raw::kHeaderBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  }
  if (mapping == MAP_FAILED) {
    const int error = errno;
    remove();
    throw Error("{}: cannot write: {}", path.string(), std::strerror(error));
  }
  header_ = static_cast<raw::Session*>(mapping);
  if (options.output && !options.output->empty()) {
    std::error_code only_a_hint;
    fs::create_symlink(fs::absolute(*options.output).lexically_normal(), folder_ / kOutputLink,
                       only_a_hint);
  }
}

Session::~Session() { munmap(header_, raw::kHeaderBytes); }

raw::Ticks Session::now() const { return read_clock(header_->clock_source); }

void Session::export_to_environment() const {
  fs::path runtime = installed(header_->heap != 0 ? "lib/stint/libstint_heap.so"
                                                  : "lib/stint/libstint_runtime.so");
  if (access(runtime.c_str(), R_OK) != 0) throw errno_error(runtime.string(), "read");
  // LD_PRELOAD has no way to quote these.
  if (runtime.string().find_first_of(": ") != std::string::npos) {
    fs::create_symlink(runtime, folder_ / runtime.filename());
    runtime = folder_ / runtime.filename();
  }
  setenv("LD_PRELOAD", preload_list(runtime).c_str(), 1);
  // The runtime asks for this too, but a program's own __asan_default_options would hide that.
  const char* asan = std::getenv("ASAN_OPTIONS");
  setenv("ASAN_OPTIONS",
         fmt::format("verify_asan_link_order=0:{}", asan != nullptr ? asan : "").c_str(), 1);
  setenv(abi::kSessionVariable, folder_.c_str(), 1);
}

void Session::remove() const {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void wait_for_collector(const fs::path& folder) {
  const Descriptor lock(open((folder / raw::kSessionFile).c_str(), O_RDONLY | O_CLOEXEC));
  while (flock(lock.get(), LOCK_SH) != 0 && errno == EINTR) {
  }
}

std::string locate_recording(const std::string& path) {
  std::error_code error;
  const fs::path wanted = fs::absolute(path, error).lexically_normal();
  for (const fs::directory_entry& entry : fs::directory_iterator(sessions_folder(), error)) {
    const fs::path& folder = entry.path();
    struct stat status {};
    if (!folder.filename().string().starts_with(session_prefix()) ||
        lstat(folder.c_str(), &status) != 0 || status.st_uid != geteuid() ||
        fs::read_symlink(folder / kOutputLink, error) != wanted) {
      continue;
    }
    if (!is_running(read_header(folder).pid)) wait_for_collector(folder);
    if (!fs::exists(wanted, error) && fs::exists(folder, error)) return folder;
  }
  return path;
}

}  // namespace stint
