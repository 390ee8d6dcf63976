// One raw file of format/raw.h, checked as it is read: it may be cut, damaged, or still growing.
#pragma once

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/raw.h"
#include "store/raw_baseline.h"
#include "store/record_index.h"
#include "support/mapped_file.h"

namespace stint {

// The raw files in a session folder, in no order.
std::vector<std::filesystem::path> image_files(const std::filesystem::path& folder);

// All zero if the file has no whole header.
raw::Image read_image_header(const std::filesystem::path& path);

// A command line of a raw recording, quoted as for a shell.
std::string readable_command(std::string_view words);

class RawImage {
 public:
  explicit RawImage(const std::string& path) : RawImage(path, read_image_header(path)) {}
  // As far as it reached when `header` was read.
  RawImage(const std::string& path, const raw::Image& header);

  // False if the file has no whole header.
  bool is_valid() const { return header_.magic == raw::kImageMagic; }
  // Where its blocks stop making sense, if they do.
  std::optional<std::size_t> damage_offset() const { return damage_offset_; }
  const std::string& path() const { return path_; }
  const raw::Image& header() const { return header_; }

  // Calls `visit(raw::Ref, const Record&)` for a copy of each record in use, oldest first.
  template <typename Record, typename Visit>
  void for_each(raw::BlockKind kind, raw::Ref owner, Visit visit) const {
    for (const Block& block : blocks_of(kind, owner)) {
      const std::size_t stride =
          kind == raw::BlockKind::thread ? block.bytes.size() : block.record_bytes;
      for (std::size_t at = 0; at + stride <= block.bytes.size(); at += stride) {
        if (word_in(block.bytes.substr(at)) == 0) break;
        Record record{};
        std::memcpy(&record, block.bytes.data() + at, std::min(sizeof(record), block.record_bytes));
        baseline_.adjust(block.first_record + at, record);
        visit(block.first_record + at, record);
      }
    }
  }

  RecordIndex empty_index(raw::BlockKind kind, raw::Ref owner) const;

  // Both give nothing for an address that lies in no block.
  std::string_view text(raw::Ref address) const;
  std::uint64_t word(raw::Ref address) const { return word_in(bytes_from(address)); }
  std::uint64_t sum(raw::Ref address) const { return baseline_.adjust(address, word(address)); }
  // The contents of the first block of a kind that belongs to no thread; empty if there is none.
  std::string_view block(raw::BlockKind kind) const;
  // Where in the file a record lies that for_each() gave.
  std::size_t offset_of(raw::Ref address) const {
    return bytes_from(address).data() - file_.bytes().data();
  }

  // From now on, sums leave out what was paused or reset.
  void apply(Baseline baseline) { baseline_ = std::move(baseline); }
  const Baseline& baseline() const { return baseline_; }

 private:
  struct Block {
    raw::BlockKind kind;
    raw::Ref owner;
    raw::Ref first_record;
    std::size_t record_bytes;
    std::string_view bytes;
  };

  static std::uint64_t word_in(std::string_view bytes);
  std::span<const Block> blocks_of(raw::BlockKind kind, raw::Ref owner) const;
  std::string_view bytes_from(raw::Ref address) const;
  void index_blocks();

  std::string path_;
  raw::Image header_;
  MappedFile file_;  // Only the part in use: the rest is gigabytes of holes.
  Baseline baseline_;
  std::optional<std::size_t> damage_offset_;
  std::vector<Block> by_kind_;
  std::vector<Block> by_address_;
};

}  // namespace stint
