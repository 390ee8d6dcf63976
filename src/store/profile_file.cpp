#include "store/profile_file.h"

#include <algorithm>

#include "store/chunks.h"
#include "store/heap_chunks.h"
#include "store/schema.h"

namespace stint {
namespace {

// Damage costs whole chunks, so they stay small.
constexpr std::size_t kChunkBytes = std::size_t{128} * 1024;
constexpr std::size_t kNodesPerPiece = 16384;
constexpr std::uint32_t kMostDecimals = 18;
// No file is this dense, so higher ids are refused before room is made for them.
constexpr std::size_t kMostFunctionsPerByte = 64;

// The payload of a chunk that holds a stretch of a list.
template <typename Item>
struct Stretch {
  static constexpr message::Tag kFirst = 1;
  static constexpr message::Tag kItems = 2;
  std::uint64_t first = 0;
  std::vector<Item> items;
};

// A thread with its first nodes, or only further nodes of it.
struct ThreadPiece {
  std::uint64_t index = 0;
  std::uint64_t first_node = 0;
  Thread thread;
};

}  // namespace

template <typename Item>
struct Schema<Stretch<Item>> {
  static void fields(auto field) {
    field(Stretch<Item>::kFirst, &Stretch<Item>::first);
    field(Stretch<Item>::kItems, &Stretch<Item>::items);
  }
};

template <>
struct Schema<ThreadPiece> {
  static void fields(auto field) {
    field(1, &ThreadPiece::index);
    field(2, &ThreadPiece::first_node);
    field(3, &ThreadPiece::thread);
  }
};

namespace {

template <typename Item>
class ListWriter {
 public:
  ListWriter(ChunkWriter& chunks, ChunkKind kind) : chunks_(chunks), kind_(kind) {}

  void add(const Item& item) {
    protozero::pbf_writer out(payload_);
    if (payload_.empty()) message::put(out, Stretch<Item>::kFirst, count_);
    message::put(out, Stretch<Item>::kItems, item);
    ++count_;
    if (payload_.size() >= kChunkBytes) flush();
  }

  void flush() {
    if (!payload_.empty()) chunks_.write(kind_, payload_);
    payload_.clear();
  }

 private:
  ChunkWriter& chunks_;
  ChunkKind kind_;
  std::string payload_;
  std::uint64_t count_ = 0;
};

template <typename Item>
void write_list(const std::vector<Item>& items, ChunkKind kind, ChunkWriter& chunks) {
  ListWriter<Item> list(chunks, kind);
  for (const Item& item : items) list.add(item);
  list.flush();
}

// Copying the nodes too would double the memory of a large profile.
Thread without_nodes(const Thread& thread) {
  Thread copy;
  Schema<Thread>::fields([&](message::Tag, auto member) {
    if constexpr (!std::is_same_v<decltype(member), decltype(&Thread::nodes)>) {
      copy.*member = thread.*member;
    }
  });
  return copy;
}

void write_threads(const std::vector<Thread>& threads, ChunkWriter& chunks) {
  ListWriter<ThreadPiece> list(chunks, ChunkKind::threads);
  for (std::size_t index = 0; index < threads.size(); ++index) {
    const std::vector<Node>& nodes = threads[index].nodes;
    ThreadPiece piece{index, 0, without_nodes(threads[index])};
    do {
      const auto some = std::span(nodes).subspan(piece.first_node);
      piece.thread.nodes.assign(some.data(), some.data() + std::min(some.size(), kNodesPerPiece));
      list.add(piece);
      piece = {index, piece.first_node + kNodesPerPiece, {}};
    } while (piece.first_node < nodes.size());
  }
  list.flush();
}

class ProfileReader {
 public:
  explicit ProfileReader(ChunkReader& chunks) : chunks_(chunks) {}

  Profile read() && {
    for (const ChunkKind kind : {ChunkKind::summary, ChunkKind::end}) {
      chunks_.read_all(kind, [&](std::string_view payload) { read_summary(payload); });
    }
    if (!has_summary_) throw chunks_.nothing_usable();
    read_list(ChunkKind::functions, &ProfileReader::add_function);
    read_list(ChunkKind::threads, &ProfileReader::add_piece);
    read_list(ChunkKind::lines, &ProfileReader::add_line);
    chunks_.read_all(ChunkKind::spread, [&](std::string_view payload) { read_spread(payload); });
    profile_.heap = read_heap(chunks_);
    if (!chunks_.damage().empty() && profile_.threads.empty() && !profile_.heap) {
      throw chunks_.nothing_usable();
    }
    for (const Warning& damage : chunks_.damage()) {
      add_warning(profile_.warnings, damage.kind, damage.count,
                  damage.message + "; the figures cover only what is whole.");
    }
    return std::move(profile_);
  }

 private:
  void read_summary(std::string_view payload) {
    if (has_summary_) return;
    auto summary = decode<Profile>(payload);
    require(summary.unit <= Unit::samples && summary.clock <= Clock::cpu &&
                summary.decimals <= kMostDecimals,
            "the unit is unknown");
    require(summary.runs > 0 && summary.runs <= kMostRuns, "the number of runs is impossible");
    for (const Process& process : summary.processes) {
      require(process.run < summary.runs, "a process belongs to no run");
    }
    profile_ = std::move(summary);
    has_summary_ = true;
  }

  template <typename Item>
  void read_list(ChunkKind kind, void (ProfileReader::*add)(std::uint64_t, Item&&)) {
    chunks_.read_all(kind, [&](std::string_view payload) {
      auto stretch = decode<Stretch<Item>>(payload);
      for (Item& item : stretch.items) (this->*add)(stretch.first++, std::move(item));
    });
  }

  // Functions whose chunk was lost keep their figures, under a number.
  void expect_functions(std::uint64_t count) {
    if (count <= profile_.functions.size()) return;
    require(!chunks_.damage().empty() && count <= chunks_.file_bytes() * kMostFunctionsPerByte,
            "a function is not in the file");
    while (profile_.functions.size() < count) {
      const std::size_t id = profile_.functions.size();
      profile_.functions.emplace_back().name = fmt::format("[lost name {}]", id);
    }
  }

  void add_function(std::uint64_t index, Function&& function) {
    require(index >= profile_.functions.size(), "functions are out of order");
    require(function.kind <= FunctionKind::scope, "a function's kind is unknown");
    expect_functions(index);
    profile_.functions.push_back(std::move(function));
  }

  void check(const ThreadPiece& piece) {
    std::uint64_t functions = 0;
    std::uint64_t index = piece.first_node;
    for (const Node& node : piece.thread.nodes) {
      require(node.parent < index++ || node.parent == kNoParent, "a node precedes its parent");
      functions = std::max(functions, std::uint64_t{node.function} + 1);
    }
    for (const FunctionCalls& calls : piece.thread.functions) {
      functions = std::max(functions, std::uint64_t{calls.function} + 1);
    }
    expect_functions(functions);
  }

  void add_piece(std::uint64_t /*index*/, ThreadPiece&& piece) {
    check(piece);
    if (piece.first_node == 0) {
      require(piece.thread.process < profile_.processes.size(), "a thread has no process");
      profile_.threads.push_back(std::move(piece.thread));
      last_thread_ = piece.index;
    } else if (last_thread_ == piece.index &&
               profile_.threads.back().nodes.size() == piece.first_node) {
      std::vector<Node>& nodes = profile_.threads.back().nodes;
      nodes.insert(nodes.end(), piece.thread.nodes.begin(), piece.thread.nodes.end());
    } else {
      require(!chunks_.damage().empty(), "a thread's earlier nodes are missing");
    }
  }

  void add_line(std::uint64_t /*index*/, LineSamples&& line) {
    require(!line.inlined.empty(), "samples have no line");
    expect_functions(std::uint64_t{line.function} + 1);
    profile_.lines.push_back(std::move(line));
  }

  void read_spread(std::string_view payload) {
    auto spread = decode<Spread>(payload);
    for (const FunctionSpread& of : spread.functions) {
      expect_functions(std::uint64_t{of.function} + 1);
      const auto last =
          std::max({of.self.lowest, of.self.highest, of.total.lowest, of.total.highest});
      require(last < spread.members.size() && of.members > 0, "a rank is not in the file");
    }
    profile_.spread = std::move(spread);
  }

  ChunkReader& chunks_;
  Profile profile_;
  bool has_summary_ = false;
  std::optional<std::uint64_t> last_thread_;
};

}  // namespace

bool is_profile_file(std::string_view bytes) { return bytes.starts_with(kFileMagic); }

void write_profile(const Profile& profile, OutputFile& out) {
  ChunkWriter chunks(out);
  write_profile(profile, chunks);
}

void write_profile(const Profile& profile, ChunkWriter& chunks,
                   const std::function<void()>& write_more) {
  const std::string summary = encode(profile);
  chunks.write(ChunkKind::summary, summary);
  write_list(profile.functions, ChunkKind::functions, chunks);
  write_threads(profile.threads, chunks);
  write_list(profile.lines, ChunkKind::lines, chunks);
  if (profile.spread) chunks.write(ChunkKind::spread, encode(*profile.spread));
  if (profile.heap) write_heap(*profile.heap, chunks);
  write_more();
  chunks.write(ChunkKind::end, summary);
}

void copy_other_chunks(const ChunkReader& from, ChunkWriter& to) {
  for (const Chunk& chunk : from.chunks()) {
    const bool of_profile = chunk.kind <= ChunkKind::spread ||
                            (chunk.kind >= ChunkKind::heap && chunk.kind <= ChunkKind::heap_events);
    if (!of_profile) to.copy(chunk);
  }
}

Profile read_profile(std::string_view bytes, const std::string& path) {
  ChunkReader chunks(bytes, path);
  return read_profile(chunks);
}

Profile read_profile(ChunkReader& chunks) { return ProfileReader(chunks).read(); }

}  // namespace stint
