#include "store/chunks.h"

#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <optional>
#include <protozero/exception.hpp>

namespace stint {
namespace {

static_assert(std::endian::native == std::endian::little);

// Raised only for a change that older readers cannot skip.
constexpr std::uint32_t kFileVersion = 1;
constexpr std::size_t kLargestPayload = std::size_t{1} << 30;
constexpr int kCompressionLevel = 1;
constexpr std::string_view kChunkMarker = "\xf5\x43HK";

struct FileHeader {
  std::array<char, kFileMagic.size()> magic;
  std::uint32_t version;
  std::uint32_t version_complement;  // Tells a damaged version from a newer one.
};

struct ChunkHeader {
  std::array<char, kChunkMarker.size()> marker;
  ChunkKind kind;
  TimeSpan times;
  std::uint64_t stored_checksum;
  std::uint32_t stored_bytes;
  std::uint32_t header_checksum;
};
static_assert(sizeof(FileHeader) == 16 && sizeof(ChunkHeader) == 40);

std::uint32_t checksum_of(const ChunkHeader& header) {
  return XXH32(&header, offsetof(ChunkHeader, header_checksum), 0);
}

std::uint64_t checksum_of(std::string_view stored) {
  return XXH3_64bits(stored.data(), stored.size());
}

template <typename Header>
std::optional<Header> header_at(std::string_view bytes, std::size_t offset) {
  if (bytes.size() - offset < sizeof(Header)) return std::nullopt;
  std::array<char, sizeof(Header)> copy{};
  bytes.copy(copy.data(), copy.size(), offset);
  return std::bit_cast<Header>(copy);
}

template <typename Header>
void write_header(OutputFile& out, const Header& header) {
  out.write({reinterpret_cast<const char*>(&header), sizeof header});
}

}  // namespace

ChunkPacker::ChunkPacker() : compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {}

Chunk ChunkPacker::pack(ChunkKind kind, std::string_view payload, TimeSpan times) {
  if (payload.size() > kLargestPayload) {
    throw Error("cannot store a record of {} bytes: the limit is 1 GiB", payload.size());
  }
  stored_.resize(std::max(stored_.size(), ZSTD_compressBound(payload.size())));
  const std::size_t size = ZSTD_compressCCtx(compressor_.get(), stored_.data(), stored_.size(),
                                             payload.data(), payload.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw Error("cannot compress: {}", ZSTD_getErrorName(size));
  const std::string_view stored(stored_.data(), size);
  return {kind, times, 0, stored, checksum_of(stored)};
}

ChunkWriter::ChunkWriter(OutputFile& out) : out_(out) {
  FileHeader header{{}, kFileVersion, ~kFileVersion};
  std::ranges::copy(kFileMagic, header.magic.begin());
  write_header(out_, header);
}

void ChunkWriter::write(ChunkKind kind, std::string_view payload, TimeSpan times) {
  copy(packer_.pack(kind, payload, times));
}

void ChunkWriter::copy(const Chunk& chunk) {
  ChunkHeader header{
      {}, chunk.kind, chunk.times, chunk.checksum, static_cast<std::uint32_t>(chunk.stored.size()),
      0};
  std::ranges::copy(kChunkMarker, header.marker.begin());
  header.header_checksum = checksum_of(header);
  write_header(out_, header);
  out_.write(chunk.stored);
}

ChunkReader::ChunkReader(std::string_view bytes, std::string path)
    : path_(std::move(path)),
      file_bytes_(bytes.size()),
      decompressor_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  const auto header = header_at<FileHeader>(bytes, 0);
  if (!header) throw Error("{}: offset {}: the file ends inside its header", path_, bytes.size());
  if (!bytes.starts_with(kFileMagic)) throw Error("{}: offset 0: not a stint recording", path_);
  if (header->version > kFileVersion) {
    throw Error("{}: offset {}: the file is {}of version {}, and this stint reads up to version {}",
                path_, offsetof(FileHeader, version),
                header->version == ~header->version_complement ? "" : "damaged or ",
                header->version, kFileVersion);
  }
  if (header->version != ~header->version_complement) {
    note("damaged_chunk", offsetof(FileHeader, version), "the version is damaged");
  }
  index(bytes);
}

void ChunkReader::index(std::string_view bytes) {
  std::size_t offset = sizeof(FileHeader);
  bool searching = false;
  while (const auto header = header_at<ChunkHeader>(bytes, offset)) {
    if (header->header_checksum != checksum_of(*header)) {
      if (!searching) note("damaged_chunk", offset, "a chunk's header is damaged");
      searching = true;
      offset = std::min(bytes.find(kChunkMarker, offset + 1), bytes.size());
      continue;
    }
    searching = false;
    const std::string_view stored = bytes.substr(offset + sizeof *header, header->stored_bytes);
    if (stored.size() < header->stored_bytes) break;
    chunks_.push_back({header->kind, header->times, offset, stored, header->stored_checksum});
    offset += sizeof *header + stored.size();
    if (header->kind == ChunkKind::end) {
      if (offset < bytes.size()) note("damaged_chunk", offset, "bytes follow the file's end");
      return;
    }
  }
  if (!searching) note("cut_file", offset, "the file is cut short");
}

std::string_view ChunkReader::unpack(const Chunk& chunk) {
  require(chunk.checksum == checksum_of(chunk.stored), "its checksum is wrong");
  const std::uint64_t size = ZSTD_getFrameContentSize(chunk.stored.data(), chunk.stored.size());
  require(size <= kLargestPayload, "its size is unknown or above 1 GiB");
  payload_.resize(std::max(payload_.size(), size));
  require(ZSTD_decompressDCtx(decompressor_.get(), payload_.data(), size, chunk.stored.data(),
                              chunk.stored.size()) == size,
          "it does not decompress");
  return {payload_.data(), size};
}

bool ChunkReader::read(const Chunk& chunk, const Parser& parse) {
  const auto reject = [&](const std::exception& cause) {
    note("damaged_chunk", chunk.offset, fmt::format("a chunk is damaged: {}", cause.what()));
    return false;
  };
  try {
    parse(unpack(chunk));
    return true;
  } catch (const InvalidChunk& cause) {
    return reject(cause);
  } catch (const protozero::exception& cause) {
    return reject(cause);
  }
}

void ChunkReader::read_all(ChunkKind kind, const Parser& parse) {
  for (const Chunk& chunk : chunks_) {
    if (chunk.kind == kind) read(chunk, parse);
  }
}

void ChunkReader::note(std::string_view kind, std::size_t offset, std::string_view cause) {
  add_warning(damage_, kind, 1, fmt::format("offset {}: {}", offset, cause));
}

Error ChunkReader::nothing_usable() const {
  if (damage_.empty()) return Error("{}: offset {}: the file holds no profile", path_, file_bytes_);
  return Error("{}: {}, and nothing usable is left", path_, damage_.front().message);
}

}  // namespace stint
