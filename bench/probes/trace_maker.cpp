// Writes the calls of an imagined program in another tool's format.
// Usage: trace_maker FORMAT SHAPE BYTES OUT, with a format of write_event() and one of kShapes.
#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Shape {
  std::string_view name;
  unsigned layers;
  unsigned functions_per_layer;
  unsigned most_name_parts;
  unsigned threads;
  bool is_chain = false;  // Each function has one callee, which it always calls.
};

constexpr std::array kShapes = {
    Shape{"usual", 16, 200, 5, 4},       Shape{"short-names", 12, 40, 1, 1},
    Shape{"long-names", 16, 200, 80, 4}, Shape{"many-threads", 6, 20, 5, 1000},
    Shape{"deep", 2000, 3, 5, 2, true},
};

struct Function {
  std::string name;
  std::vector<unsigned> callees;
  std::uint64_t usual_ns = 0;
};

// Each function calls a few of the next layer, so the number of distinct stacks is large but fixed.
std::vector<Function> make_program(const Shape& shape, std::mt19937_64& random) {
  const unsigned width = shape.functions_per_layer;
  const std::array words = {"parse", "Index", "http", "Buffer", "visit",   "Node",
                            "cache", "Query", "util", "Writer", "resolve", "Session"};
  std::vector<Function> functions(std::size_t{shape.layers} * width);
  for (unsigned id = 0; id < functions.size(); ++id) {
    Function& function = functions[id];
    function.name = "org";
    for (auto parts = 1 + random() % shape.most_name_parts; parts > 0; --parts) {
      function.name.append(".").append(words.at(random() % words.size()));
    }
    function.name.append(":").append(words.at(random() % words.size())).append(std::to_string(id));
    function.usual_ns = std::uint64_t{20} << random() % 8;
    const unsigned next_layer = id / width + 1;
    for (auto count = shape.is_chain ? 1 : random() % 4; count > 0 && next_layer < shape.layers;
         --count) {
      function.callees.push_back(next_layer * width + random() % width);
    }
  }
  return functions;
}

class Maker {
 public:
  Maker(std::string_view format, const Shape& shape, std::FILE* out)
      : format_(format), shape_(shape), out_(out) {}

  void write(long bytes) {
    const bool chrome = format_.substr(0, 6) == "chrome";
    if (chrome) std::fputs("{\"traceEvents\":[\n", out_);
    // The header of a coreprof file follows once its counts are known.
    std::vector<std::uint32_t> header = {0, shape_.threads};
    header.resize(2 + shape_.threads);
    const long header_bytes = 4 * static_cast<long>(header.size());
    if (format_ == "coreprof") std::fseek(out_, header_bytes, SEEK_SET);
    for (long start = 0; (start = std::ftell(out_)) < bytes;) {
      thread_ = format_ == "coreprof" ? start * shape_.threads / bytes : random_() % shape_.threads;
      call(random_() % shape_.functions_per_layer, 0);
      header.at(2 + thread_) += (std::ftell(out_) - start) / 4;
    }
    if (chrome) std::fputs("{}]}\n", out_);
    if (format_ == "coreprof") {
      std::rewind(out_);
      std::fwrite(header.data(), header_bytes, 1, out_);
    }
  }

 private:
  void call(unsigned id, unsigned depth) {  // NOLINT(misc-no-recursion): Shape::layers deep.
    const Function& function = functions_[id];
    const std::size_t outer_size = stack_.size();
    stack_.append(depth > 0 ? ";" : "").append(function.name);
    const std::uint64_t start = now_;
    write_event(id, depth, true, start);
    now_ += function.usual_ns + random_() % function.usual_ns;
    for (const unsigned callee : function.callees) {
      if (shape_.is_chain || random_() % 4 != 0) call(callee, depth + 1);
    }
    now_ += random_() % 50;
    write_event(id, depth, false, start);
    stack_.resize(outer_size);
  }

  void write_event(unsigned id, unsigned depth, bool entry, std::uint64_t start) {
    const char* name = functions_[id].name.c_str();
    if (format_ == "java-callgraph") {
      std::fprintf(out_, "%c[%u][%u]%s=%" PRIu64 "\n", entry ? '>' : '<', depth, thread_, name,
                   now_);
    } else if (format_ == "coreprof") {
      const std::uint32_t word = (0x200 + id % 64) << 8 | (entry ? 1 : 2);
      std::fwrite(&word, sizeof word, 1, out_);
      std::fwrite(&now_, sizeof now_, 1, out_);
    } else if (format_ == "chrome") {
      std::fprintf(out_,
                   R"({"ts":%.3f,"ph":"%c","pid":7,"tid":%u,"name":"%s"},)"
                   "\n",
                   microseconds(now_), entry ? 'B' : 'E', thread_, name);
    } else if (format_ == "chrome-unsorted" && !entry) {  // One thread, callees first.
      std::fprintf(out_,
                   R"({"pid":7,"tid":7,"ph":"X","ts":%.3f,"dur":%.3f,"name":"%s"},)"
                   "\n",
                   microseconds(start), microseconds(now_ - start), name);
    } else if (format_ == "chrome-clang" && !entry) {  // One line, and the name in a detail.
      std::fprintf(out_,
                   R"({"pid":7,"tid":7,"ph":"X","ts":%)" PRIu64 R"(,"dur":%)" PRIu64
                   R"(,"name":"Instantiate%u","args":{"detail":"C:\\src\\%s"}},)",
                   start, now_ - start, id % 8, name);
    } else if (format_ == "chrome-pytorch" && !entry) {  // Indented, with many arguments.
      std::fprintf(out_, R"(  {
    "ph": "X", "cat": "cpu_op", "name": "%s", "pid": 7, "tid": %u,
    "ts": 1695%.3f, "dur": %.3f,
    "args": {
      "External id": %u, "Record function id": 0, "Concrete Inputs": ["", "", "1"],
      "Input type": ["float", "float", "Scalar"], "Input Dims": [[64, 128], [128], []], "Ev Idx": 9
    }
  },
)",
                   name, thread_, microseconds(start), microseconds(now_ - start), id);
    } else if (format_ == "folded" && !entry) {
      std::fprintf(out_, "%s %" PRIu64 "\n", stack_.c_str(), 1 + random_() % 1000);
    }
  }

  static double microseconds(std::uint64_t ns) { return static_cast<double>(ns) / 1000; }

  std::string_view format_;
  Shape shape_;
  std::FILE* out_;
  std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same file each time.
  std::vector<Function> functions_ = make_program(shape_, random_);
  std::string stack_;
  unsigned thread_ = 0;
  std::uint64_t now_ = 961'620'262'825;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const auto* shape = std::find_if(kShapes.begin(), kShapes.end(),
                                   [&](const Shape& known) { return known.name == argv[2]; });
  std::FILE* out = shape != kShapes.end() ? std::fopen(argv[4], "wb") : nullptr;
  if (out == nullptr) return 2;
  Maker(argv[1], *shape, out).write(std::strtol(argv[3], nullptr, 10));
  return std::fclose(out) == 0 ? 0 : 1;
}
