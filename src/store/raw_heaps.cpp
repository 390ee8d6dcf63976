#include "store/raw_heaps.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <fstream>

#include "store/raw_image.h"

namespace stint {
namespace {

// Resident less shared pages, which leaves out files and so the recorder's own. 0 if unknown.
std::uint64_t anonymous_bytes_of(int pid) {
  std::uint64_t size = 0;
  std::uint64_t resident = 0;
  std::uint64_t shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid)) >> size >> resident >> shared;
  return (resident - shared) * getpagesize();
}

// Every mapping that the runtime makes holds the file's lock.
bool is_let_go(const std::string& image_path) {
  const Descriptor file(open(image_path.c_str(), O_RDONLY | O_CLOEXEC));
  return flock(file.get(), LOCK_EX | LOCK_NB) == 0;
}

void warn_of_log(const raw::HeapLog& log, std::vector<Warning>& warnings) {
  if (log.malloc_is_hidden != 0) {
    add_warning(warnings, "heap_not_recorded", 1,
                "The executable has a malloc of its own, linked in statically or a sanitizer's, "
                "whose allocations cannot be seen; link the allocator as a shared library, or "
                "build without the sanitizer.");
  } else if (log.new_is_hidden != 0) {
    add_warning(warnings, "own_operator_new", 1,
                "The program replaces operator new, so its blocks show only as the calls of malloc "
                "that it makes.");
  }
  add_warning(warnings, "heap_log_stopped", log.stopped,
              "Heap recording stopped early, as the collector had stalled or memory ran out; the "
              "figures are those of that moment, and blocks freed later count as unfreed.");
  add_warning(warnings, "early_allocation", log.calls_before_start,
              "Allocator calls came before recording could start, and are not counted.");
  add_warning(warnings, "allocation_in_signal_handler", log.calls_in_signal_handlers,
              "Allocator calls in signal handlers interrupted another, and are not counted.");
}

}  // namespace

struct RawHeaps::Image {
  std::string path;
  std::optional<HeapLogReader> reader;
  std::optional<HeapBuilder> builder;  // From the first event until the image has ended.
  std::optional<HeapSpool> spool;
  std::optional<RawHeap> final_heap;
  bool was_collected = false;  // By another process.
};

RawHeaps::RawHeaps(std::filesystem::path folder, const raw::Session& session, bool is_collector)
    : folder_(std::move(folder)), session_(session), is_collector_(is_collector) {}

RawHeaps::~RawHeaps() = default;

void RawHeaps::find_new_images() {
  for (const std::filesystem::path& path : image_files(folder_)) {
    if (images_.contains(path)) continue;
    auto image = std::make_unique<Image>();
    image->path = path;
    // The runtime makes the file before it fills it in.
    if (std::error_code gone;
        std::filesystem::file_size(path, gone) < raw::kHeaderBytes || gone ||
        image->reader.emplace(path, session_, is_collector_).image() == nullptr)
      continue;
    running_.push_back(image.get());
    images_.emplace(path, std::move(image));
  }
}

std::size_t RawHeaps::read_image(Image& image, raw::Ticks until) {
  if (image.reader->log() == nullptr) return 0;
  const auto start = [&] {
    constexpr unsigned kGlibcGranuleBits = 5;
    const raw::HeapLog log = *image.reader->log();
    HeapBuilder::Options options;
    if (log.is_glibc != 0) options.granule_bits = kGlibcGranuleBits;
    options.inherits_blocks = image.reader->image()->forked != 0 || log.calls_before_start != 0;
    options.random_timing_odds = raw::kHeapTimingOdds;
    image.builder.emplace(options);
    if (session_.heap_events != 0 && is_collector_) image.spool.emplace(spool_file_);
    image.was_collected = log.collector_rounds != 0;
  };
  if (!image.builder) start();
  if (image.was_collected) return 0;

  std::size_t count = 0;
  image.reader->read(until, [&](std::span<const HeapEvent> events) {
    image.builder->add(events);
    if (image.spool) image.spool->add(events);
    count += events.size();
  });
  return count;
}

std::size_t RawHeaps::read(raw::Ticks until) {
  std::size_t count = 0;
  for (Image* image : running_) count += read_image(*image, until);
  return count;
}

void RawHeaps::look_at_processes() {
  std::erase_if(running_, [&](Image* image) {
    // Asked first: once the image has gone, its process id may be another program's.
    const std::uint64_t resident = anonymous_bytes_of(image->reader->image()->pid);
    if (!is_let_go(image->path)) {
      if (image->builder && resident != 0) image->builder->note_resident(resident);
      return false;
    }
    read_image(*image, kEndOfTime);
    if (image->builder) image->final_heap = current_heap(*image);
    image->builder.reset();
    image->reader.reset();
    return true;
  });
}

RawHeap RawHeaps::current_heap(Image& image) {
  RawHeap raw{
      image.builder->heap(), image.reader->stacks(), image.reader->log()->allocator, nullptr, {}};
  if (image.spool) {
    image.spool->flush();
    raw.events = &*image.spool;
  }
  raw.is_blind = image.reader->log()->malloc_is_hidden != 0;
  warn_of_log(*image.reader->log(), raw.warnings);
  add_warning(raw.warnings, "damaged_file", image.reader->is_damaged() ? 1 : 0,
              image.path + ": the heap log is cut or damaged; what follows is lost.");
  return raw;
}

std::optional<RawHeap> RawHeaps::heap_of(const std::string& image_path,
                                         std::vector<Warning>& warnings) {
  const auto found = images_.find(image_path);
  if (found == images_.end()) return std::nullopt;
  Image& image = *found->second;
  if (image.was_collected) {
    add_warning(warnings, "heap_not_recorded", 1,
                "The heap's figures are with the collector, which still runs or was killed.");
    return std::nullopt;
  }
  std::optional<RawHeap> raw = image.builder ? current_heap(image) : image.final_heap;
  if (!raw) return raw;
  for (const Warning& warning : raw->warnings)
    add_warning(warnings, warning.kind, warning.count, warning.message);
  // Zeros would look like a program that allocates nothing.
  return raw->is_blind ? std::nullopt : raw;
}

}  // namespace stint
