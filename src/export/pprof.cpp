// pprof's profile.proto, compressed with gzip.
#include <absl/container/flat_hash_map.h>
#include <zlib.h>

#include <array>
#include <new>
#include <protozero/pbf_writer.hpp>
#include <string>

#include "export/formats.h"
#include "support/text.h"

namespace stint {
namespace pprof {
namespace {

enum ProfileField : std::uint8_t {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kStringTable = 6,
  kTimeNanos = 9,
  kDurationNanos = 10,
  kDefaultSampleType = 14,
};
constexpr int kId = 1;  // In Mapping, Location and Function.
enum ValueTypeField : std::uint8_t { kType = 1, kUnit = 2 };
enum SampleField : std::uint8_t { kLocationIds = 1, kValues = 2 };
enum MappingField : std::uint8_t { kMappingFile = 5, kHasFunctions = 7 };
enum LocationField : std::uint8_t { kMappingId = 2, kLine = 4 };
enum LineField : std::uint8_t { kFunctionId = 1, kLineNumber = 2 };
enum FunctionField : std::uint8_t { kName = 2, kFile = 4, kStartLine = 5 };

class GzipWriter {
 public:
  explicit GzipWriter(OutputFile& out) : out_(out) {
    constexpr int kWriteGzipHeader = 16;
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kWriteGzipHeader,
                     MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  GzipWriter(const GzipWriter&) = delete;
  GzipWriter& operator=(const GzipWriter&) = delete;
  ~GzipWriter() { deflateEnd(&stream_); }

  // Empties `bytes`.
  void take(std::string& bytes, int flush = Z_NO_FLUSH) {
    stream_.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(compressed_.data());
      stream_.avail_out = static_cast<uInt>(compressed_.size());
      deflate(&stream_, flush);
      out_.write({compressed_.data(), compressed_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
    bytes.clear();
  }

 private:
  OutputFile& out_;
  z_stream stream_{};
  std::array<char, 16384> compressed_{};
};

class Writer {
 public:
  explicit Writer(OutputFile& out) : gzip_(out) { string_index(""); }

  void write(const Profile& profile, const Stacks& stacks) {
    for (const StackMeasure& measure : stacks.measures) {
      protozero::pbf_writer type(message_, kSampleType);
      type.add_int64(kType, string_index(measure.whole_name()));
      type.add_int64(kUnit, string_index(std::string(measure.unit)));
    }
    message_.add_int64(kDefaultSampleType, string_index(stacks.measure().whole_name()));
    message_.add_int64(kTimeNanos, profile.date * 1'000'000'000);
    if (profile.unit == Unit::ns)
      message_.add_int64(kDurationNanos, profile.elapsed / profile.runs);

    for (std::size_t id = 0; id < stacks.functions.size(); ++id) {
      write_function(id + 1, stacks.functions[id]);
    }
    std::vector<std::uint64_t> locations;
    for_each_stack(stacks, [&](std::span<const FunctionId> stack, const StackNode& node) {
      locations.assign(stack.rbegin(), stack.rend());
      for (std::uint64_t& id : locations) ++id;
      {
        protozero::pbf_writer sample(message_, kSample);
        sample.add_packed_uint64(kLocationIds, locations.begin(), locations.end());
        sample.add_packed_int64(kValues, node.amounts.begin(),
                                node.amounts.begin() + stacks.measures.size());
      }
      gzip_.take(bytes_);
    });
    gzip_.take(bytes_);
    gzip_.take(string_table_, Z_FINISH);
  }

 private:
  // Each function has one location, of the same id. Without a system name, pprof leaves the name
  // as it is, and so keeps overloads apart.
  void write_function(std::uint64_t id, const Function& function) {
    const std::uint64_t mapping = mapping_id(function.module);
    {
      protozero::pbf_writer entry(message_, kFunction);
      entry.add_uint64(kId, id);
      entry.add_int64(kName, string_index(function.name));
      entry.add_int64(kFile, string_index(function.file));
      entry.add_int64(kStartLine, function.line);
    }
    protozero::pbf_writer location(message_, kLocation);
    location.add_uint64(kId, id);
    location.add_uint64(kMappingId, mapping);
    protozero::pbf_writer line(location, kLine);
    line.add_uint64(kFunctionId, id);
    line.add_int64(kLineNumber, function.line);
  }

  std::uint64_t mapping_id(const std::string& module) {
    const auto [entry, added] = mappings_.try_emplace(module, mappings_.size() + 1);
    if (added) {
      protozero::pbf_writer mapping(message_, kMapping);
      mapping.add_uint64(kId, entry->second);
      mapping.add_int64(kMappingFile, string_index(module));
      mapping.add_bool(kHasFunctions, true);
    }
    return entry->second;
  }

  std::int64_t string_index(const std::string& text) {
    const auto [entry, added] = strings_.try_emplace(text, strings_.size());
    // pprof prints names to a terminal as they are.
    if (added) protozero::pbf_writer(string_table_).add_string(kStringTable, printable(text));
    return entry->second;
  }

  GzipWriter gzip_;
  std::string bytes_;
  protozero::pbf_writer message_{bytes_};
  std::string string_table_;
  absl::flat_hash_map<std::string, std::int64_t> strings_;
  absl::flat_hash_map<std::string, std::uint64_t> mappings_;
};

}  // namespace
}  // namespace pprof

void write_pprof(const Profile& profile, const Stacks& stacks, OutputFile& out) {
  pprof::Writer(out).write(profile, stacks);
}

}  // namespace stint
