#include "import/byte_stream.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "model/batch_size.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kReadBytes = batch_size(128 << 10);  // Stays in the processor's cache.
constexpr std::size_t kLongestSignature = 8;
constexpr std::size_t kMostDecoders = 3;

// Real traces shrink to between a tenth and a hundredth.
constexpr std::uint64_t kFreeExpansionBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t kMostExpansion = 500;

}  // namespace

ByteStream::ByteStream(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)),
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  if (!file_ || fstat(file_.get(), &status) != 0) throw errno_error(name_, "read");
  seekable_ = S_ISREG(status.st_mode) && lseek(file_.get(), 0, SEEK_CUR) == 0;
  if (!seekable_) pipe_copy_.emplace();
  choose_decoders();
}

void ByteStream::rewind() {
  file_offset_ = 0;
  decoders_.clear();
  content_ = {};
  damage_.clear();
  choose_decoders();
}

void ByteStream::choose_decoders() {
  while (decoders_.size() < kMostDecoders) {
    std::unique_ptr<Decoder> decoder = decoder_for(peek(kLongestSignature));
    if (!decoder) break;
    decoders_.push_back({std::exchange(content_, {}), std::move(decoder)});
  }
  if (peek(kByteOrderMark.size()).starts_with(kByteOrderMark)) consume(kByteOrderMark.size());
}

// NOLINTNEXTLINE(misc-no-recursion): at most kMostDecoders deep.
void ByteStream::fill(Buffer& buffer, std::size_t wanted, std::size_t level) {
  if (buffer.exhausted) return;
  buffer.end -= buffer.begin;
  if (buffer.begin > 0)
    std::memmove(buffer.bytes.data(), buffer.bytes.data() + buffer.begin, buffer.end);
  buffer.begin = 0;
  while (buffer.end < wanted && !buffer.exhausted) {
    if (buffer.bytes.size() < buffer.end + kReadBytes) buffer.bytes.resize(buffer.end + kReadBytes);
    const std::span room(&buffer.bytes[buffer.end], kReadBytes);
    const std::size_t count = level == 0 ? read_file(room) : decode(level - 1, room);
    buffer.end += count;
    buffer.exhausted = count == 0;
  }
  if (buffer.offset > kFreeExpansionBytes + file_offset_ * kMostExpansion) {
    throw Error(
        "{}: offset {}: it expands to over 1 GiB and {} times its size; decompress it first", name_,
        file_offset_, kMostExpansion);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): at most kMostDecoders deep.
std::size_t ByteStream::decode(std::size_t stage_index, std::span<char> target) {
  Stage& stage = decoders_[stage_index];
  const auto stop = [&](std::string_view cause) {
    if (damage_.empty()) {
      damage_ = fmt::format("offset {} of the {} data: {}", stage.input.offset,
                            stage.decoder->name(), cause);
    }
    stage.decoder.reset();
  };
  while (stage.decoder) {
    if (stage.input.unread().size() < kLongestSignature) {
      fill(stage.input, kLongestSignature, stage_index);
    }
    const std::string_view input = stage.input.unread();
    if (input.empty() && stage.complete) break;
    const Decoder::Step step = stage.decoder->decode(input, target);
    stage.input.consume(step.consumed);
    if (step.error != nullptr) {
      stop(step.error);
    } else if (step.consumed + step.produced == 0) {
      stop("it is cut short");
    }
    stage.complete = step.complete;
    if (step.produced > 0) return step.produced;
  }
  return 0;
}

std::size_t ByteStream::read_file(std::span<char> target) {
  if (pipe_copy_ && file_offset_ < pipe_copy_->size()) {
    target = target.first(std::min(target.size(), pipe_copy_->size() - file_offset_));
    pipe_copy_->read(file_offset_, target);
  } else {
    const ssize_t count = seekable_ ? pread(file_.get(), target.data(), target.size(),
                                            static_cast<off_t>(file_offset_))
                                    : read(file_.get(), target.data(), target.size());
    if (count < 0) throw errno_error(name_, "read");
    target = target.first(static_cast<std::size_t>(count));
    if (pipe_copy_) pipe_copy_->append({target.data(), target.size()});
  }
  file_offset_ += target.size();
  if (struct stat status{}; seekable_ && fstat(file_.get(), &status) == 0) {
    note_progress(file_offset_, status.st_size);
  }
  return target.size();
}

}  // namespace stint
