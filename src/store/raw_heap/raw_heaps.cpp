#include "store/raw_heap/raw_heaps.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "model/heap_builder.h"
#include "store/raw_heap/checkpoint.h"
#include "store/raw_heap/log_reader.h"
#include "store/raw_heap/spool.h"
#include "store/raw_image.h"
#include "support/proc_files.h"
#include "support/text.h"

namespace stint {
namespace {

// Resident less shared pages, which leaves out files and so the recorder's own. 0 if unknown.
std::uint64_t anonymous_bytes_of(int pid) {
  std::uint64_t size = 0;
  std::uint64_t resident = 0;
  std::uint64_t shared = 0;
  std::ifstream(memory_file(pid, "statm")) >> size >> resident >> shared;
  return (resident - shared) * getpagesize();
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
  // Both are large, and go when the image has ended. The builder comes with the log.
  std::unique_ptr<HeapLogReader> reader;
  std::unique_ptr<HeapBuilder> builder;
  std::optional<HeapSpool> spool;
  std::optional<RawHeap> final_heap;  // From then until it is in a checkpoint.
  bool is_in_checkpoint = false;
  bool was_collected = false;  // By another process.
  bool is_unsaved = false;
};

RawHeaps::RawHeaps(std::filesystem::path folder, const raw::Session& session, bool is_collector)
    : new_images_(std::move(folder)), session_(session), is_collector_(is_collector) {}

RawHeaps::~RawHeaps() = default;

void RawHeaps::find_new_images() {
  for (std::filesystem::path& path : new_images_.take()) without_header_.push_back(std::move(path));
  std::erase_if(without_header_, [&](const std::filesystem::path& path) {
    if (read_image_header(path).magic != raw::kImageMagic) return false;
    Image& image = *(images_[path.string()] = std::make_unique<Image>());
    image.path = path;
    image.reader = std::make_unique<HeapLogReader>(path, session_, is_collector_);
    if (has_ended(path)) {
      close(image);
    } else {
      running_.push_back(&image);
    }
    return true;
  });
}

void RawHeaps::start_replay(Image& image) {
  constexpr unsigned kGlibcGranuleBits = 5;
  const raw::HeapLog log = *image.reader->log();
  HeapBuilder::Options options;
  if (log.is_glibc != 0) options.granule_bits = kGlibcGranuleBits;
  options.inherits_blocks = image.reader->image()->forked != 0 || log.calls_before_start != 0;
  options.random_timing_odds = raw::kHeapTimingOdds;
  image.builder = std::make_unique<HeapBuilder>(options);
  if (session_.heap_events != 0 && is_collector_) image.spool.emplace(spool_file_);
  image.was_collected = log.collector_rounds != 0;
}

std::size_t RawHeaps::read_image(Image& image, raw::Ticks until) {
  if (image.reader->log() == nullptr) return 0;
  if (!image.builder) start_replay(image);
  if (image.was_collected) return 0;

  std::size_t count = 0;
  image.reader->read(until, [&](std::span<const HeapEvent> events) {
    image.builder->add(events);
    if (image.spool) image.spool->add(events);
    count += events.size();
  });
  if (count != 0) note_change(image);
  return count;
}

void RawHeaps::note_change(Image& image) {
  if (!std::exchange(image.is_unsaved, true)) unsaved_.push_back(&image);
}

void RawHeaps::close(Image& image) {
  read_image(image, kEndOfTime);
  if (image.builder) {
    image.final_heap = current_heap(image);
    note_change(image);
  }
  if (image.spool) image.spool->flush();
  image.builder.reset();
  image.reader->discard_pages(image.path);
  image.reader.reset();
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
    if (is_in_use(image->path)) {
      if (image->builder && resident != 0) image->builder->note_resident(resident);
      return false;
    }
    close(*image);
    return true;
  });
}

void RawHeaps::save_checkpoints(raw::Ticks time) try {
  const std::string incomplete = fmt::format(
      "The heap's figures are those that the collector saved after {}, as it still runs or was "
      "killed; later calls are missing, and blocks freed later count as unfreed.",
      readable_duration(static_cast<double>(time - session_.start) * 1e9 /
                        static_cast<double>(session_.ticks_per_second)));
  for (; !unsaved_.empty(); unsaved_.pop_back()) {
    Image& image = *unsaved_.back();
    if (image.builder) {
      RawHeap heap = current_heap(image);
      add_warning(heap.warnings, "heap_incomplete", 1, incomplete);
      write_heap_checkpoint(image.path, heap);
    } else {
      // The heaps of a build's compilers would not all fit in memory.
      write_heap_checkpoint(image.path, *image.final_heap);
      image.final_heap.reset();
      image.is_in_checkpoint = true;
    }
    image.is_unsaved = false;
  }
} catch (const Error&) {
  // The folder is full. The collector's own figures are whole, and the next round tries again.
}

RawHeap RawHeaps::current_heap(Image& image) {
  RawHeap raw{image.builder->heap(),
              image.reader->frames(),
              image.reader->stacks(),
              image.reader->log()->allocator,
              nullptr,
              {}};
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
  std::optional<RawHeap> raw;
  if (image.was_collected || image.is_in_checkpoint) {
    raw = read_heap_checkpoint(image.path);
    add_warning(
        warnings, "heap_not_recorded", raw ? 0 : 1,
        "A process's heap is with the collector, which has not saved it yet or was killed.");
  } else {
    raw = image.builder ? current_heap(image) : image.final_heap;
  }
  if (!raw) return raw;
  if (image.spool) {
    image.spool->flush();
    raw->events = &*image.spool;
  }
  for (const Warning& warning : raw->warnings)
    add_warning(warnings, warning.kind, warning.count, warning.message);
  // Zeros would look like a program that allocates nothing.
  if (raw->is_blind) raw.reset();
  return raw;
}

}  // namespace stint
