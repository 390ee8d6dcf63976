#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/decoder.h"
#include "support/descriptor.h"
#include "support/temporary_file.h"

namespace stint {

// Files that were joined have one at the start of each part.
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The content of a file or pipe, in bounded memory: decompressed, with UTF-16 turned into UTF-8,
// and without a leading byte-order mark.
class ByteStream {
 public:
  // "-" is standard input.
  explicit ByteStream(const std::string& path);

  // How messages name the file.
  const std::string& name() const { return name_; }

  // Everything that is buffered: at least `wanted` bytes, and fewer only at the end of the content.
  // Valid until the next peek() or rewind().
  std::string_view peek(std::size_t wanted) {
    if (content_.unread().size() < wanted) fill(content_, wanted, decoders_.size());
    return content_.unread();
  }
  void consume(std::size_t count) { content_.consume(count); }
  // How much has been consumed.
  std::uint64_t offset() const { return content_.offset; }

  void rewind();
  // Promises that rewind() will not be called, which spares a pipe its copy on disk.
  void read_once() { pipe_copy_.reset(); }

  // Whether the content is exactly the bytes of a regular file.
  bool is_plain_file() const { return seekable_ && decoders_.empty(); }
  // Why decoding stopped before the end of the file, with the place; empty if it did not.
  const std::string& damage() const { return damage_; }

 private:
  struct Buffer {
    std::vector<char> bytes;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::uint64_t offset = 0;  // Of `begin`, from the start.
    bool exhausted = false;

    std::string_view unread() const { return {bytes.data() + begin, end - begin}; }
    void consume(std::size_t count) {
      begin += count;
      offset += count;
    }
  };
  struct Stage {
    Buffer input;
    std::unique_ptr<Decoder> decoder;
    bool complete = false;
  };

  void choose_decoders();
  // Level 0 is the file itself, and each further level is the output of one more decoder.
  void fill(Buffer& buffer, std::size_t wanted, std::size_t level);
  std::size_t decode(std::size_t stage_index, std::span<char> target);
  std::size_t read_file(std::span<char> target);

  std::string name_;
  Descriptor file_;
  bool seekable_ = false;
  std::uint64_t file_offset_ = 0;
  std::optional<TemporaryFile> pipe_copy_;
  std::vector<Stage> decoders_;
  Buffer content_;
  std::string damage_;
};

}  // namespace stint
