#include "runtime/arena.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <atomic>
#include <cerrno>

#include "runtime/lock.h"
#include "runtime/memory.h"
#include "runtime/path_builder.h"

namespace stint::runtime {
namespace {

// The file is sparse. It is mapped a segment at a time, to spare the program's address space.
constexpr std::size_t kLargestFileBytes = std::size_t{16} << 30;
constexpr std::size_t kFirstSegmentBytes = std::size_t{1} << 20;
constexpr std::size_t kLargestSegmentBytes = std::size_t{64} << 20;

struct Segment {
  Address address;
  std::size_t offset;
  std::size_t bytes;
  Segment* previous;
};

raw::Image stand_in;
Segment* segment;
Segment* inherited_segments;
std::size_t file_bytes;
std::size_t page_bytes;
bool arena_is_full;

bool add_segment(long address, std::size_t offset, std::size_t bytes) {
  auto* added = address < 0 ? nullptr : allocate<Segment>();
  if (added == nullptr) return false;
  *added = {static_cast<Address>(address), offset, bytes, segment};
  segment = added;
  system_call(SYS_madvise, address, bytes, MADV_DONTDUMP);
  return true;
}

Address end_of_blocks() { return segment->address + image->used_bytes - segment->offset; }

void* place_block(const raw::Block& header, std::size_t reserved_bytes) {
  const std::size_t used_bytes = image->used_bytes + sizeof(header) + header.bytes;
  if (used_bytes > file_bytes || !reserve_arena(end_of_blocks(), sizeof(header) + reserved_bytes)) {
    return nullptr;
  }
  auto* block = reinterpret_cast<raw::Block*>(end_of_blocks());
  *block = header;
  block->first_record = address_of(block + 1);
  publish(image->used_bytes, used_bytes);
  return block + 1;
}

// A page of each segment is left over. The next grows out of it, and so needs no descriptor.
bool map_next(std::size_t bytes) {
  constexpr std::size_t kLeastPadding = 2 * sizeof(raw::Block);
  const std::size_t segment_end = segment->offset + segment->bytes;
  if (image->used_bytes + bytes + kLeastPadding + page_bytes <= segment_end) return true;
  const std::size_t start = round_up(image->used_bytes + kLeastPadding, page_bytes);
  const std::size_t padding = start - image->used_bytes - sizeof(raw::Block);
  if (place_block({raw::BlockKind::padding, 1, padding, 0, 0}, 0) == nullptr) return false;
  const std::size_t size = std::max(std::min(segment->bytes * 2, kLargestSegmentBytes),
                                    round_up(bytes + kLeastPadding, page_bytes) + page_bytes);
  segment->bytes = start - segment->offset;
  return add_segment(
      system_call(SYS_mremap, end_of_blocks(), segment_end - start, size, MREMAP_MAYMOVE), start,
      size);
}

long map_new_file(const char* path) {
  // Growing a file past this limit raises SIGXFSZ.
  rlimit limit{};
  system_call(SYS_getrlimit, RLIMIT_FSIZE, &limit);
  file_bytes = std::min<std::size_t>(limit.rlim_cur, kLargestFileBytes);
  if (file_bytes < raw::kHeaderBytes) return -EFBIG;

  const long file = system_call(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL, 0600);
  if (file < 0) return file;
  // The mapping keeps this lock, which tells the collector that the file is still in use.
  system_call(SYS_flock, file, LOCK_SH);
  long result = system_call(SYS_ftruncate, file, file_bytes);
  if (result == 0) {
    result = system_call(SYS_mmap, nullptr, kFirstSegmentBytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                         file, 0);
  }
  system_call(SYS_close, file);
  return result;
}

}  // namespace

raw::Image* image = &stand_in;

bool open_arena(std::string_view folder, raw::Ticks start) {
  const long pid = system_call(SYS_getpid);
  PathBuilder path;
  path << folder << "/" << pid << "-" << start << raw::kImageSuffix;

  page_bytes = getauxval(AT_PAGESZ);
  inherited_segments = segment;
  segment = nullptr;
  if (!add_segment(map_new_file(path.c_str()), 0, kFirstSegmentBytes) ||
      !reserve_arena(segment->address, raw::kHeaderBytes)) {
    // A forked child can still say so in its parent's file.
    note_problem(raw::Problem::unrecorded_process);
    image = &stand_in;
    arena_is_full = true;
    return false;
  }
  arena_is_full = false;
  image = reinterpret_cast<raw::Image*>(segment->address);
  image->version = raw::kVersion;
  image->pid = static_cast<std::int32_t>(pid);
  image->parent_pid = static_cast<std::int32_t>(system_call(SYS_getppid));
  image->used_bytes = raw::kHeaderBytes;
  image->start = start;
  std::atomic_thread_fence(std::memory_order_release);
  image->magic = raw::kImageMagic;
  return true;
}

void release_inherited_arena() {
  for (; inherited_segments != nullptr; inherited_segments = inherited_segments->previous) {
    system_call(SYS_munmap, inherited_segments->address, inherited_segments->bytes);
  }
}

bool reserve_arena(Address begin, std::size_t bytes) {
  const Address first_page = begin / page_bytes * page_bytes;
  const long result =
      system_call(SYS_madvise, first_page, begin + bytes - first_page, MADV_POPULATE_WRITE);
  if (result != -EINVAL) return result == 0;

  // Before Linux 5.14. Where the kernel reads a page that it cannot supply, it returns an error.
  for (Address page = first_page; page < begin + bytes; page += page_bytes) {
    if (!is_readable(page)) return false;
  }
  return true;
}

void* append_block(raw::BlockKind kind, const void* owner, std::size_t record_bytes,
                   std::size_t bytes, std::size_t reserved_bytes) {
  bytes = round_up(bytes, sizeof(raw::Block));
  if (!arena_is_full) {
    const Lock lock;
    const raw::Block header{kind, static_cast<std::uint32_t>(record_bytes), bytes, 0,
                            address_of(owner)};
    // Another thread may have failed to map a segment meanwhile.
    if (!arena_is_full && map_next(sizeof(header) + bytes)) {
      if (void* first = place_block(header, reserved_bytes)) return first;
    }
    arena_is_full = true;
  }
  note_problem(raw::Problem::out_of_space);
  return nullptr;
}

raw::Ref append_text(std::string_view text) {
  const std::size_t bytes = text.size() + 1;
  auto* copy = static_cast<char*>(append_block(raw::BlockKind::text, nullptr, 1, bytes, bytes));
  if (copy != nullptr) std::ranges::copy(text, copy);
  return address_of(copy);
}

}  // namespace stint::runtime
