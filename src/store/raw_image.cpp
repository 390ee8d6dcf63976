#include "store/raw_image.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>

#include <cctype>
#include <utility>

#include "store/new_images.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace stint {
namespace {

bool needs_quotes(std::string_view word) {
  return word.empty() || std::ranges::any_of(word, [](unsigned char c) {
           return c < 0x80 && std::isalnum(c) == 0 && std::strchr("%+,-./:=@_", c) == nullptr;
         });
}

}  // namespace

std::vector<std::filesystem::path> image_files(const std::filesystem::path& folder) {
  return NewImages(folder).take();
}

std::string readable_command(std::string_view words) {
  std::string command;
  const std::vector<std::string> split = absl::StrSplit(std::string(words), raw::kWordSeparator);
  for (const std::string& word : split) {
    if (!command.empty()) command += ' ';
    command += needs_quotes(word) ? "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'" : word;
  }
  return command;
}

raw::Image read_image_header(const std::filesystem::path& path) {
  raw::Image header{};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return read(file.get(), &header, sizeof header) == sizeof header ? header : raw::Image{};
}

RawImage::RawImage(const std::string& path, const raw::Image& header)
    : path_(path), header_(header), file_(path, header_.used_bytes) {
  if (!is_valid()) return;
  if (header_.version > raw::kVersion) {
    throw Error("{}: offset 8: raw format version {} is newer than this stint's {}; upgrade stint",
                path, header_.version, raw::kVersion);
  }
  index_blocks();
}

void RawImage::index_blocks() {
  const std::string_view used = file_.bytes();
  for (std::size_t at = raw::kHeaderBytes; at < header_.used_bytes;) {
    raw::Block block{};
    if (at + sizeof(block) <= used.size()) std::memcpy(&block, used.data() + at, sizeof(block));
    if (block.record_bytes == 0 || block.record_bytes > block.bytes) {
      damage_offset_ = at;
      break;
    }
    const std::string_view bytes = used.substr(at + sizeof(block), block.bytes);
    if (bytes.size() >= block.record_bytes) {
      by_kind_.push_back({block.kind, block.owner, block.first_record, block.record_bytes, bytes});
    }
    at += sizeof(block) + bytes.size();
    if (bytes.size() < block.bytes) {
      damage_offset_ = at;
      break;
    }
  }
  by_address_ = by_kind_;
  std::ranges::sort(by_address_, {}, &Block::first_record);
  std::ranges::stable_sort(by_kind_, {}, [](const Block& b) { return std::pair(b.kind, b.owner); });
}

std::span<const RawImage::Block> RawImage::blocks_of(raw::BlockKind kind, raw::Ref owner) const {
  const auto is_before = [](const Block& a, const Block& b) {
    return std::pair(a.kind, a.owner) < std::pair(b.kind, b.owner);
  };
  const auto [begin, end] =
      std::equal_range(by_kind_.begin(), by_kind_.end(), Block{kind, owner, 0, 0, {}}, is_before);
  return {begin, end};
}

RecordIndex RawImage::empty_index(raw::BlockKind kind, raw::Ref owner) const {
  std::vector<RecordIndex::Span> spans;
  for (const Block& block : blocks_of(kind, owner)) {
    spans.push_back({block.first_record, block.record_bytes, block.bytes.size()});
  }
  return RecordIndex(std::move(spans));
}

std::string_view RawImage::block(raw::BlockKind kind) const {
  const auto blocks = blocks_of(kind, 0);
  return blocks.empty() ? std::string_view() : blocks.front().bytes;
}

std::uint64_t RawImage::word_in(std::string_view bytes) {
  std::uint64_t word = 0;
  if (bytes.size() >= sizeof(word)) std::memcpy(&word, bytes.data(), sizeof(word));
  return word;
}

std::string_view RawImage::bytes_from(raw::Ref address) const {
  const auto after = std::ranges::upper_bound(by_address_, address, {}, &Block::first_record);
  if (after == by_address_.begin()) return {};
  const Block& block = after[-1];
  return block.bytes.substr(
      std::min<std::size_t>(address - block.first_record, block.bytes.size()));
}

std::string_view RawImage::text(raw::Ref address) const {
  const std::string_view bytes = bytes_from(address);
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace stint
