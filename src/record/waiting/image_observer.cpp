#include "record/waiting/image_observer.h"

#include <algorithm>
#include <fstream>

#include "record/machine_clock.h"
#include "support/proc_files.h"

namespace stint {
namespace {

// Past this, new waits keep only their node and kind.
constexpr std::size_t kMaxWaitStacks = 20'000;
constexpr std::size_t kMaxLongWaits = 20'000;

// In another pid namespace, an image's ids name unrelated processes here.
std::optional<bool> maps_its_file(const MappedImage& image) {
  const std::string name = image.path().filename();
  std::ifstream maps(memory_file(image.header().pid, "maps"));
  if (maps && maps.peek() == EOF) return std::nullopt;  // That thread has just left.
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with(name)) return true;
  }
  return false;
}

// Any of these frames may be a demoted function. If there are too many, timing the outermost
// brings the rest within reach of the next look.
void request_promotion(raw::Thread& thread, const RemoteStack& stack) {
  auto frame = stack.frames.rbegin();
  for (std::uint64_t& request : thread.promotion_requests) {
    if (frame == stack.frames.rend()) break;
    __atomic_store_n(&request, *frame++, __ATOMIC_RELAXED);
  }
}

}  // namespace

// A daemon's observer takes over from that of the command that launched it.
ImageObserver::ImageObserver(const std::filesystem::path& path, const raw::Session& session)
    : image_(path), session_(session), observed_(read_observed_waits(path)) {}

void ImageObserver::look(Turns& turns) {
  if (!image_.update()) return;
  if (!is_visible_) is_visible_ = maps_its_file(image_);
  if (is_visible_ != true) return;

  const raw::Ticks time = read_clock(session_.clock_source);
  threads_.resize(image_.threads());
  observed_.stretches.resize(image_.threads());
  for (std::size_t index = 0; index < threads_.size(); ++index) {
    const raw::Thread& record = image_.thread(index);
    if (current_value(record.end) != 0) continue;
    WatchedThread& thread = threads_[index];
    const raw::Ticks last = current_value(record.last);
    if (thread.last != 0 && thread.last != last) thread.moved_at = last;
    thread.last = last;
    // Judging sooner would leave a busy thread unwatched after each of its longer waits.
    const bool is_moving = thread.moved_at + session_.ticks_per_second > time;
    // Until `last` is set, the runtime is still setting the thread up.
    if (last != 0 && turns.is_due(is_moving)) look_at(index);
  }
}

void ImageObserver::look_at(std::size_t index) {
  raw::Thread& record = image_.thread(index);
  WatchedThread& thread = threads_[index];
  const std::int32_t id = current_value(record.id);
  const bool is_new = std::exchange(thread.id, id) != id;
  if (is_new) {
    thread.probe.emplace(image_.header().pid, id);
    thread.looked_at = thread.last;
    thread.wait.reset();
  }

  const WaitProbe::State state = thread.probe->look();
  const raw::Ticks last = current_value(record.last);
  const raw::Ticks time = read_clock(session_.clock_source);
  const raw::Ticks interval = time - std::min(std::exchange(thread.looked_at, time), time);
  const std::optional<std::size_t> earlier = thread.wait;
  if (!is_new && state != WaitProbe::State::still) thread.moved_at = time;
  if (state != WaitProbe::State::still) thread.wait.reset();
  if (state == WaitProbe::State::blocked) thread.wait = describe_wait(record, *thread.probe);

  // Whatever changed between two looks is taken to have done so halfway.
  for (const auto& wait : {earlier, thread.wait}) {
    if (!wait) continue;
    observed_.waits[*wait].weight += interval / 2;
    is_saved_ = false;
  }

  ObservedStretch& stretch = observed_.stretches[index];
  if (thread.wait && thread.wait == earlier && last + interval < time)
    note_long_wait(thread, time - interval, time);
  if (stretch.last != last) stretch = {.thread = image_.thread_ref(index), .last = last};
  stretch.still_blocked_at = thread.wait ? time : 0;
  if (!thread.wait) return;
  stretch.blocked += std::min(interval, time - std::min(last, time));
  ++observed_.waits[*thread.wait].looks;
}

std::size_t ImageObserver::describe_wait(raw::Thread& record, WaitProbe& probe) {
  const raw::Image& header = image_.header();
  const std::uint64_t dlclose_calls = current_value(header.dlclose_calls);
  if (std::exchange(dlclose_calls_, dlclose_calls) != dlclose_calls)
    unwinder_.note_unloaded_module();

  const raw::Ref node = current_value(record.current);
  const std::uint64_t fence = current_value(record.fence);
  const bool unwinds = RemoteUnwinder::kCanWalk && current_value(header.sampled) &&
                       !session_.cpu_clock && fence != 0;
  const Wait wait = probe.describe(unwinds ? &unwinder_ : nullptr, fence);
  if (current_value(header.has_function_hooks)) request_promotion(record, wait.stack);
  return index_of(node, wait);
}

void ImageObserver::note_long_wait(WatchedThread& thread, raw::Ticks from, raw::Ticks to) {
  if (session_.timeline == raw::TimelineMode::off) return;
  std::vector<ObservedLongWait>& waits = observed_.long_waits;
  if (thread.long_wait < waits.size() && waits[thread.long_wait].to == from) {
    waits[thread.long_wait].to = to;
    return;
  }
  if (waits.size() == kMaxLongWaits) waits.erase(waits.begin(), waits.begin() + kMaxLongWaits / 4);
  thread.long_wait = waits.size();
  waits.push_back({*thread.wait, from, to});
}

std::vector<ObservedFrame> ImageObserver::observed_frames(const RemoteStack& stack) {
  std::vector<ObservedFrame> frames;
  std::vector<ModuleFile>& modules = observed_.modules;
  for (const std::uintptr_t frame : stack.frames) {
    const auto [file, address] = unwinder_.modules().place_of(frame);
    const std::size_t module = std::ranges::find(modules, file) - modules.begin();
    if (module == modules.size()) modules.push_back(file);
    frames.push_back({static_cast<std::uint32_t>(module), address});
  }
  return frames;
}

std::size_t ImageObserver::index_of(raw::Ref node, const Wait& wait) {
  std::tuple key{node, wait.kind, observed_frames(wait.stack)};
  auto& frames = std::get<std::vector<ObservedFrame>>(key);
  if (observed_.waits.size() >= kMaxWaitStacks && !wait_indexes_.contains(key)) frames.clear();
  const auto [entry, is_new] = wait_indexes_.try_emplace(key, observed_.waits.size());
  if (is_new) observed_.waits.push_back({node, wait.kind, std::move(frames)});
  return entry->second;
}

void ImageObserver::save() {
  if (!std::exchange(is_saved_, true)) write_observed_waits(image_.path(), observed_);
}

}  // namespace stint
