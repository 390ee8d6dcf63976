#include "cli/repeat.h"

#include <algorithm>
#include <filesystem>

#include "analysis/flat.h"
#include "analysis/merge/profile_sum.h"
#include "record/chore.h"
#include "record/launch.h"
#include "record/output_names.h"
#include "store/profile_file.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "support/temporary_file.h"

namespace stint {
namespace {

// The processor time for a fixed piece of work, about 10 ms of it. Like most programs, it keeps
// several units and the caches busy, so it slows down when a neighbour shares its core.
Cost probe_machine() {
  constexpr std::size_t kWords = std::size_t{1} << 15;
  constexpr int kPasses = 400;
  std::vector<std::uint64_t> words(kWords, 1);
  const auto start = thread_cpu_time();
  for (int pass = 0; pass < kPasses; ++pass) {
    for (std::size_t at = 0; at < kWords; ++at) {
      words[at] = words[at] * 0x9e3779b97f4a7c15 ^ (words[at * 67 % kWords] >> 29);
    }
    asm volatile("" : : "r"(words.data()) : "memory");
  }
  return (thread_cpu_time() - start).count();
}

// Holds each run's file until it has been added to the others.
class ScratchFolder {
 public:
  ScratchFolder() : path_(temporary_folder() / "stint-runs-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw errno_error(path_, "create");
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string file() const { return path_ + "/run.stint"; }

 private:
  std::string path_;
};

class Series {
 public:
  explicit Series(const RecordOptions& options) : each_(options) {
    each_.output = scratch_.file();
    each_.on_finished = {};
  }

  // Returns whether another run may follow.
  bool run_once(std::uint32_t wanted) {
    lseek(STDIN_FILENO, input_start_, SEEK_SET);  // Each run reads the same input, if it is a file.
    const ChildEnd end =
        record_child(each_, runs() + 1 < wanted ? LaterRuns::some : LaterRuns::none);
    if (status_ == 0) status_ = end.status;
    if (!std::filesystem::exists(scratch_.file())) return false;
    if (end.interrupted && runs() > 0) return false;  // Half a run would spoil the means.

    Profile run = read_profile(MappedFile(scratch_.file()).bytes(), scratch_.file());
    std::filesystem::remove(scratch_.file());
    const Cost probe_before = std::exchange(probe_, probe_machine());
    run.probes = {(probe_before + probe_) / 2};
    std::uint64_t& calls = calls_.emplace_back();
    for (const FlatRow& row : flat_profile(run)) calls += row.calls();
    repeats_.add(std::move(run));
    return !end.interrupted;
  }

  std::size_t runs() const { return calls_.size(); }
  int status() const { return status_; }

  Profile finish(std::uint32_t wanted) {
    Profile profile = std::move(repeats_).finish();
    add_warning(profile.warnings, "missing_runs", runs() < wanted ? 1 : 0,
                fmt::format("The series ended early, and holds {} of {} runs.", runs(), wanted));
    const auto [fewest, most] = std::ranges::minmax(calls_);
    add_warning(profile.warnings, "uneven_runs", most / 2 > fewest ? 1 : 0,
                fmt::format("The runs made from {} to {} calls, so they did different work. Only "
                            "the first can read from a pipe.",
                            fewest, most));
    return profile;
  }

 private:
  ScratchFolder scratch_;
  RecordOptions each_;
  off_t input_start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
  Cost probe_ = probe_machine();
  int status_ = 0;
  std::vector<std::uint64_t> calls_;  // Of each run.
  Repeats repeats_;
};

}  // namespace

int record_repeatedly(const RecordOptions& options, std::uint32_t runs) {
  std::string path = options.output.value_or("");
  if (is_per_process(path)) throw Error("--repeat writes one file, so its name cannot hold %p");
  check_destination(path, options.command.front());
  Series series(options);
  while (series.runs() < runs && series.run_once(runs)) {
  }
  if (series.runs() == 0) return series.status();

  const Profile profile = series.finish(runs);
  if (path.empty()) path = claim_new_name(options.command.front());
  OutputFile file(path);
  write_profile(profile, file);
  file.commit();
  if (options.on_finished) options.on_finished(profile, {path});
  return series.status();
}

}  // namespace stint
