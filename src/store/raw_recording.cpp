#include "store/raw_recording.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "format/clock.h"
#include "store/raw_heap/raw_heaps.h"
#include "store/raw_heap/recorded_heap.h"
#include "store/raw_spinning.h"
#include "store/raw_tree.h"
#include "store/raw_waits.h"
#include "store/raw_warnings.h"
#include "support/error.h"
#include "support/text.h"

namespace stint {
namespace {

namespace fs = std::filesystem;

// The clock would have to run at under 1 MHz or over 18 GHz.
constexpr std::uint64_t kSlowestClock = 1'000'000;
constexpr std::uint64_t kFastestClock = 18'000'000'000;

constexpr const char* kUnfollowed =
    "Programs were started that could not be recorded: they are static or setuid, or were given an "
    "environment without LD_PRELOAD and STINT_SESSION.";

raw::Ticks last_event_in(const RawImage& image) {
  raw::Ticks last = std::max(image.header().start, image.header().end);
  image.for_each<raw::Thread>(raw::BlockKind::thread, 0, [&](raw::Ref, const raw::Thread& thread) {
    last = std::max(last, thread.last + (thread.end == 0 ? thread.blocked_after_last : 0));
  });
  return last;
}

void note_hook_costs(const ImageContext& context, Calibration& calibration) {
  const auto note = [&](raw::HookKind hook, double& ns) {
    const raw::HookCost& cost = context.image.header().hook_costs[static_cast<std::size_t>(hook)];
    if (cost.calls == 0 || ns != 0) return;
    ns = static_cast<double>(cost.inner + cost.outer) / static_cast<double>(cost.calls) /
         calibration.ticks_per_ns;
  };
  note(raw::HookKind::sled, calibration.call_ns);
  note(raw::HookKind::compiler_call, calibration.call_ns);
  note(raw::HookKind::scope, calibration.scope_ns);
}

bool has_figures(const Thread& thread) {
  return !thread.nodes.empty() || !thread.functions.empty() || !thread.marks.empty() ||
         !thread.counters.empty();
}

}  // namespace

fs::path session_folder_of(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error) ? path : path.parent_path();
}

bool is_raw_recording(const fs::path& path) {
  std::error_code error;
  const bool is_part = fs::is_directory(path, error) || path.filename() == raw::kSessionFile ||
                       path.extension() == raw::kImageSuffix;
  return is_part && fs::is_regular_file(session_folder_of(path) / raw::kSessionFile, error);
}

RawRecording::RawRecording(const fs::path& path, RawHeaps* heaps)
    : folder_(session_folder_of(path)), heaps_(heaps) {
  const std::string session_path = folder_ / raw::kSessionFile;
  const MappedFile file(session_path);
  if (file.bytes().size() >= raw::kHeaderBytes)
    std::memcpy(&session_, file.bytes().data(), sizeof(session_));
  if (session_.magic == raw::kSessionMagic && session_.version > raw::kVersion) {
    throw Error("{}: offset 8: raw format version {} is newer than this stint's {}; upgrade stint",
                session_path, session_.version, raw::kVersion);
  }
  if (session_.magic != raw::kSessionMagic || session_.ticks_per_second < kSlowestClock ||
      session_.ticks_per_second > kFastestClock) {
    throw Error("{}: offset 0: the header is cut or damaged", session_path);
  }
  command_ = readable_command(file.bytes().substr(raw::kHeaderBytes, session_.command_bytes));

  const Switches switches(folder_, session_);
  switches_ = switches.times();
  is_paused_ = switches.is_paused();
  list_images();
  unfollowed_spawns_ = count_unfollowed_spawns();
}

void RawRecording::list_images() {
  for (const fs::path& path : image_files(folder_)) {
    const raw::Image header = read_image_header(path);
    if (header.magic == raw::kImageMagic) images_.push_back({path, header, {}});
  }
  std::ranges::sort(images_, {}, [](const ListedImage& image) { return image.header.start; });
  for (std::size_t index = 0; index < images_.size(); ++index) {
    const raw::Image& header = images_[index].header;
    std::vector<std::size_t>& earlier = images_by_pid_[header.pid];
    if (earlier.empty()) {
      pids_.push_back(header.pid);
    } else if (ListedImage& previous = images_[earlier.back()];
               header.forked == 0 && previous.header.end == 0) {
      // After an exit, it would be another process that was given the same id.
      previous.replaced_at = header.start;
    }
    earlier.push_back(index);
  }
}

void RawRecording::take_as_snapshot(raw::Ticks time) {
  if (session_.end != 0) return;
  session_.end = time;
  session_.outcome = raw::Outcome::ended;
}

void RawRecording::describe_switches(Profile& profile) {
  std::vector<TickSpan> spans;
  for (std::size_t on = 0; on < switches_.size(); on += 2) {
    spans.push_back(
        {switches_[on], on + 1 < switches_.size() ? switches_[on + 1] : ~raw::Ticks{0}});
  }
  clip(spans, {session_.start, ~raw::Ticks{0}});
  if (switches_ != std::vector{session_.start}) {
    const auto since_start = [&](raw::Ticks time) {
      return readable_duration(static_cast<double>(time - session_.start) * 1e9 /
                               static_cast<double>(session_.ticks_per_second));
    };
    add_warning(
        profile.warnings, "partly_recorded", 1,
        spans.empty()
            ? "Recording was paused throughout, or since its last reset."
            : fmt::format("Recording was paused or reset: the figures cover {} from {} on.",
                          counted(spans.size(), "period"), since_start(spans.front().from)));
  }
  if (session_.timeline == raw::TimelineMode::off) return;
  timeline_ = {session_.ticks_per_second, session_.start, 0, 0, std::move(spans), {}};
}

Profile RawRecording::describe_session() const {
  Profile profile;
  profile.clock = session_.cpu_clock != 0 ? Clock::cpu : Clock::wall;
  profile.has_waiting = true;
  profile.command = command_;
  profile.host.assign(session_.host.data(), strnlen(session_.host.data(), session_.host.size()));
  profile.date = session_.date;
  profile.calibration = Calibration{
      .clock_source = session_.clock_source == raw::ClockSource::monotonic ? "monotonic"
                                                                           : raw::kCycleCounterName,
      .ticks_per_ns = static_cast<double>(session_.ticks_per_second) / 1e9,
      .resolution_ns = static_cast<double>(session_.clock_resolution_ps) / 1e3,
      .clock_read_ns = static_cast<double>(session_.clock_read_ps) / 1e3};
  return profile;
}

raw::Ticks RawRecording::end_of(const ListedImage& listed, const RawImage& image,
                                Profile& profile) const {
  const raw::Image& header = image.header();
  const raw::Ticks last_event = last_event_in(image);
  if (header.end != 0) return last_event;
  if (header.pid == session_.pid && !listed.replaced_at) {
    add_ending_warning(session_, profile.warnings);
  }
  if (header.exec_time != 0) {
    add_warning(profile.warnings, "unfollowed_program", listed.replaced_at ? 0 : 1, kUnfollowed);
    return std::max(last_event, header.exec_time);
  }
  if (listed.replaced_at) return std::max(last_event, *listed.replaced_at);
  return header.pid == session_.pid ? std::max(last_event, session_.end) : last_event;
}

struct RawRecording::ReadImage {
  const raw::Image& header;
  Process process;
  std::vector<RawThread> threads;
  std::vector<EventLane> lanes;  // Beside the threads.
};

RawRecording::ReadImage RawRecording::read_image(const ListedImage& listed, FunctionNames& names,
                                                 Profile& profile) {
  RawImage image(listed.path, listed.header);
  image.apply(Baseline(listed.path, is_paused_));
  const ObservedWaits waits = read_observed_waits(image.path());
  raw::Ticks end = end_of(listed, image, profile);
  // A process that was killed, or still runs, lasted at least until it was last seen waiting.
  if (image.header().end == 0 && !listed.replaced_at) {
    for (const ObservedStretch& seen : waits.stretches) {
      end = std::max({end, seen.last + seen.blocked, seen.still_blocked_at});
    }
  }
  const ImageContext context{session_, image, waits, files_.of(image), names, profile, end};
  ReadImage read{listed.header, {}, {}, {}};
  read.process.host = profile.host;
  read.process.id = image.header().pid;
  if (image.header().rank != 0) read.process.rank = image.header().rank - 1;
  read.process.command = readable_command(image.text(image.header().command));
  image.for_each<raw::Thread>(raw::BlockKind::thread, 0,
                              [&](raw::Ref ref, const raw::Thread& record) {
                                read.threads.push_back(read_raw_thread(context, ref, record));
                              });
  explain_waits(context, files_, read.threads);
  for (const RawThread& raw : read.threads) {
    read.lanes.push_back(raw.lane != 0 ? describe_lane(context, raw) : EventLane{});
  }

  profile.elapsed = std::max(profile.elapsed, context.since_start(context.end));
  note_hook_costs(context, *profile.calibration);
  add_image_warnings(image.header(), profile.warnings);
  if (const auto offset = image.damage_offset()) {
    add_warning(profile.warnings, "damaged_file", 1,
                fmt::format("{} is cut or damaged at offset {}; what follows is lost.",
                            image.path(), *offset));
  }
  return read;
}

// Processes that are too short to have samples of their own, such as a server's children, share
// those of all that ran the same program.
void RawRecording::share_samples(std::vector<ReadImage>& images) {
  std::map<std::string, std::vector<RawThread*>> short_lived;
  for (ReadImage& image : images) {
    const std::string& command = image.process.command;
    const bool shares = image.header.sampled != 0 && !has_samples_to_lend(image.threads);
    std::vector<RawThread*> own;
    auto& group = shares ? short_lived[command.substr(0, command.find(' '))] : own;
    for (RawThread& thread : image.threads) group.push_back(&thread);
    borrow_samples(own);
  }
  for (const auto& [program, threads] : short_lived) borrow_samples(threads);
}

void RawRecording::add_image(ReadImage image, FunctionNames& names, Profile& profile) {
  if (image.header.sampled != 0 && image.header.has_function_hooks == 0) {
    keep_unsampled_time(image.threads, names);
  }
  const std::size_t earlier_threads = profile.threads.size();
  for (RawThread& raw : image.threads) {
    add_warning(profile.warnings, "folded_paths", raw.folded_calls,
                "Calls over 512 levels deep, or past 100,000 paths, share their place in the tree "
                "with others through the same functions; flat figures and callers are exact.");
    EventLane& lane = image.lanes[&raw - image.threads.data()];
    lane.thread = static_cast<ThreadId>(profile.threads.size());
    raw.thread.process = static_cast<std::uint32_t>(profile.processes.size());
    Thread thread = build_thread(std::move(raw));
    if (!has_figures(thread)) continue;
    profile.threads.push_back(std::move(thread));
    if (timeline_ && lane.number != 0) timeline_->lanes.push_back(std::move(lane));
  }
  // A shell forks many children that do nothing but run another program.
  if (profile.threads.size() > earlier_threads || image.header.forked == 0) {
    profile.processes.push_back(std::move(image.process));
  }
}

// system() and popen() start programs that are not counted, so this may be too low.
std::uint64_t RawRecording::count_unfollowed_spawns() const {
  std::uint64_t started = 1;  // The first program.
  std::uint64_t followed = 0;
  for (const ListedImage& image : images_) {
    started += image.header.spawns + (image.replaced_at ? 1 : 0);
    followed += image.header.forked == 0 ? 1 : 0;
  }
  return started - std::min(started, followed);
}

void RawRecording::add_heaps(const Selection& images, FunctionNames& names, Profile& profile) {
  std::optional<RawHeaps> uncollected;
  if (heaps_ == nullptr) {
    uncollected.emplace(folder_, session_, false).find_new_images();
    uncollected->read(kEndOfTime);
  }
  RawHeaps& heaps = uncollected ? *uncollected : *heaps_;
  RecordedHeap recorded(files_, names, profile);
  for (const ListedImage* image : images) {
    if (auto heap = heaps.heap_of(image->path, profile.warnings))
      recorded.add(RawImage(image->path, image->header), std::move(*heap));
  }
  std::move(recorded).finish();
}

Profile RawRecording::read(std::optional<int> pid) {
  if (images_.empty()) throw Error("{}: holds no recorded process", folder_.string());
  Profile profile = describe_session();
  describe_switches(profile);
  FunctionNames names(profile);
  Selection chosen;
  if (pid) {
    for (const std::size_t index : images_by_pid_[*pid]) chosen.push_back(&images_[index]);
  } else {
    for (const ListedImage& image : images_) chosen.push_back(&image);
  }
  std::vector<ReadImage> images;
  images.reserve(chosen.size());
  for (const ListedImage* image : chosen) images.push_back(read_image(*image, names, profile));
  share_samples(images);
  for (ReadImage& image : images) add_image(std::move(image), names, profile);
  if (session_.heap != 0) add_heaps(chosen, names, profile);
  names.finish();
  count_spinning_as_waiting(profile, names.wait_loops());
  add_warning(profile.warnings, "unfollowed_program", unfollowed_spawns_, kUnfollowed);
  add_profile_warnings(session_, profile);
  return profile;
}

}  // namespace stint
