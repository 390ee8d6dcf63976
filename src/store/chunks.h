// The container of a .stint file: a header, then chunks that are checked and read one by one.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/cost.h"
#include "model/warnings.h"
#include "support/error.h"
#include "support/output_file.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace stint {

inline constexpr std::string_view kFileMagic = "\x89STINT\r\n";

// Readers skip kinds that they do not know. A number is never reused.
enum class ChunkKind : std::uint32_t {
  summary = 1,
  end = 2,  // A copy of the summary, which also shows that the file was finished.
  functions = 3,
  threads = 4,
  lines = 5,
  spread = 6,
  heap = 16,
  heap_frames = 17,
  heap_stacks = 18,
  heap_sites = 19,
  heap_events = 20,
  timeline = 32,
  lane = 33,
  events = 34,
};

// The times that a chunk of events covers, so that readers can pass over it unopened.
struct TimeSpan {
  Cost first = 0;
  Cost last = 0;
};

struct Chunk {
  ChunkKind kind{};
  TimeSpan times;
  std::size_t offset = 0;  // Of its header, in the file.
  std::string_view stored;
  std::uint64_t checksum = 0;
};

class ChunkPacker {
 public:
  ChunkPacker();
  // Compresses the payload. The result lasts until the next call.
  Chunk pack(ChunkKind kind, std::string_view payload, TimeSpan times);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> compressor_;
  std::string stored_;
};

class ChunkWriter {
 public:
  // Writes the file's header. The caller commits `out`.
  explicit ChunkWriter(OutputFile& out);

  void write(ChunkKind kind, std::string_view payload, TimeSpan times = {});
  void copy(const Chunk& chunk);

 private:
  OutputFile& out_;
  ChunkPacker packer_;
};

// What a chunk's parser throws for contents that break the format's rules.
class InvalidChunk : public Error {
 public:
  using Error::Error;
};

inline void require(bool rule_holds, std::string_view violation) {
  if (!rule_holds) throw InvalidChunk("{}", violation);
}

class ChunkReader {
 public:
  using Parser = std::function<void(std::string_view payload)>;

  // Reads only the chunks' headers. `bytes` must outlive the reader; `path` is for messages.
  // Throws if the file is of a newer version.
  ChunkReader(std::string_view bytes, std::string path);

  std::span<const Chunk> chunks() const { return chunks_; }
  // A chunk that fails its checksum, or whose parser throws InvalidChunk or a protozero exception,
  // is counted as damage, and the result is false. The payload lasts only for the call.
  bool read(const Chunk& chunk, const Parser& parse);
  void read_all(ChunkKind kind, const Parser& parse);

  // What has been found wrong so far.
  const std::vector<Warning>& damage() const { return damage_; }
  // The error for a file of which too little is left; it names the first damage.
  Error nothing_usable() const;
  std::size_t file_bytes() const { return file_bytes_; }

 private:
  void index(std::string_view bytes);
  std::string_view unpack(const Chunk& chunk);
  void note(std::string_view kind, std::size_t offset, std::string_view cause);

  std::string path_;
  std::size_t file_bytes_;
  std::vector<Chunk> chunks_;
  std::vector<Warning> damage_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> decompressor_;
  std::string payload_;
};

}  // namespace stint
