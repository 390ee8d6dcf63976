#include "record/timeline/chunk_spool.h"

#include <sys/resource.h>

#include <functional>

#include "support/progress.h"

namespace stint {
namespace {

constexpr std::size_t kMostQueuedBytes = std::size_t{64} << 20;
constexpr std::uint64_t kRoomForProfile = std::uint64_t{256} << 10;

// The finished file will hold a copy of the spool, and the profile too.
bool leaves_room(const std::filesystem::path& folder, std::uint64_t spooled, std::uint64_t added) {
  const std::uint64_t file_bytes = (spooled + added) * 5 / 4 + kRoomForProfile;
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  std::error_code boundless_if_unknown;
  return file_bytes <= limit.rlim_cur &&
         added + file_bytes <= std::filesystem::space(folder, boundless_if_unknown).available;
}

}  // namespace

ChunkSpool::ChunkSpool(const std::filesystem::path& folder)
    : folder_(folder), file_(folder), writer_(std::bind_front(&ChunkSpool::write_until, this)) {}

void ChunkSpool::add(int pid, const Chunk& chunk, std::size_t words) {
  const std::scoped_lock lock(mutex_);
  if (queued_bytes_ > kMostQueuedBytes) {
    lost_words_ += words;
    return;
  }
  queue_.emplace_back(Entry{pid, chunk.times, chunk.checksum, words, chunk.stored.size()},
                      chunk.stored);
  queued_bytes_ += chunk.stored.size();
  ++added_;
  changed_.notify_all();
}

bool ChunkSpool::store(Entry& entry, std::string_view bytes) try {
  if (is_full_ || !leaves_room(folder_, file_.size(), bytes.size())) {
    is_full_ = true;
    return false;
  }
  entry.offset = file_.size();
  file_.append(bytes);
  return true;
} catch (const Error&) {
  is_full_ = true;
  return false;
}

void ChunkSpool::write_until(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    auto [entry, bytes] = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    const bool is_stored = store(entry, bytes);
    lock.lock();
    if (is_stored) {
      stored_.push_back(entry);
    } else {
      lost_words_ += entry.words;
    }
    queued_bytes_ -= entry.bytes;
    ++settled_;
    changed_.notify_all();
  }
}

ChunkSpool::Extent ChunkSpool::extent() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&, added = added_] { return settled_ >= added; });
  return {stored_.size(), lost_words_};
}

std::uint64_t ChunkSpool::give_up() {
  is_full_ = true;
  extent();
  const std::scoped_lock lock(mutex_);
  std::uint64_t words = 0;
  for (const Entry& entry : std::exchange(stored_, {})) words += entry.words;
  lost_words_ += words;
  file_ = TemporaryFile();
  return words;
}

void ChunkSpool::copy(Extent extent, std::optional<int> pid, ChunkWriter& chunks) {
  std::string bytes;
  for (std::size_t index = 0; index < extent.chunks; ++index) {
    std::unique_lock lock(mutex_);
    if (index >= stored_.size()) return;
    const Entry entry = stored_[index];
    lock.unlock();
    if (pid && entry.pid != *pid) continue;
    bytes.resize(entry.bytes);
    file_.read(entry.offset, bytes);
    chunks.copy({ChunkKind::events, entry.times, 0, bytes, entry.checksum});
    note_progress(index + 1, extent.chunks);
  }
}

}  // namespace stint
