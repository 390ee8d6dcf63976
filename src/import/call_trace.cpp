#include "import/call_trace.h"

#include <absl/container/flat_hash_map.h>

#include <cstring>
#include <tuple>
#include <utility>

#include "import/decimal.h"
#include "import/line_reader.h"
#include "model/name_table.h"

namespace stint {
namespace {

struct CallLine {
  bool entry = false;
  std::uint32_t depth = 0;
  std::int64_t thread = 0;
  std::string_view name;
  Timestamp time = 0;
};

template <typename Number>
[[gnu::always_inline]] inline bool take_number(std::string_view& text, Number& number) {
  constexpr std::size_t kMostDigits = 19;
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  std::uint64_t magnitude = 0;
  const std::size_t digits = take_digits(text, magnitude);
  return digits > 0 && digits <= kMostDigits &&
         !(negative ? __builtin_sub_overflow(0, magnitude, &number)
                    : __builtin_add_overflow(0, magnitude, &number));
}

template <typename Number>
[[gnu::always_inline]] inline bool take_bracketed(std::string_view& text, Number& number) {
  if (!text.starts_with('[')) return false;
  text.remove_prefix(1);
  if (!take_number(text, number) || !text.starts_with(']')) return false;
  text.remove_prefix(1);
  return true;
}

bool parse_call_line(std::string_view text, CallLine& line) {
  line.entry = text.starts_with('>');
  if (!line.entry && !text.starts_with('<')) return false;
  text.remove_prefix(1);
  if (!take_bracketed(text, line.depth) || !take_bracketed(text, line.thread)) return false;
  const auto* equals = static_cast<const char*>(memrchr(text.data(), '=', text.size()));
  if (equals == nullptr) return false;
  line.name = {text.begin(), equals};
  text = {equals + 1, text.end()};
  return !line.name.empty() && take_number(text, line.time) && text.empty();
}

class CallTrace final : public EventSource {
 public:
  explicit CallTrace(ByteStream& bytes) : bytes_(bytes) {}

  void read(Builder& builder) override {
    if (std::exchange(started_, true)) bytes_.rewind();
    builder.profile().clock = Clock::wall;
    NameTable names(builder.profile().functions, true);
    absl::flat_hash_map<std::int64_t, ThreadId> threads;
    auto thread = threads.end();
    LineReader lines(bytes_);
    bool first = true;
    while (const auto whole = lines.next()) {
      const std::string_view text = trim_blanks(*whole);
      if (text.empty()) continue;
      builder.at("line", lines.number());
      const bool may_be_title = std::exchange(first, false) && text.find("][") == text.npos;
      CallLine line;
      if (!parse_call_line(text, line)) {
        if (may_be_title) continue;
        builder.warn("bad_line", "not of the form >[DEPTH][THREAD]NAME=TIME; it was skipped");
        continue;
      }
      if (thread == threads.end() || thread->first != line.thread) {
        bool added = false;
        std::tie(thread, added) = threads.try_emplace(line.thread);
        if (added) thread->second = builder.add_thread(0, line.thread);
      }
      if (line.entry) {
        builder.enter_at_depth(thread->second, line.time, line.depth, names.intern(line.name));
      } else {
        builder.leave_at_depth(thread->second, line.time, line.depth, line.name);
      }
    }
  }

 private:
  ByteStream& bytes_;
  bool started_ = false;
};

}  // namespace

bool is_call_trace(ByteStream& bytes) {
  constexpr int kLinesTried = 20;
  std::string_view start = peek_lines(bytes);
  for (int tried = 0; tried < kLinesTried && !start.empty();) {
    const std::string_view text = trim_blanks(take_line(start));
    if (CallLine line; parse_call_line(text, line)) return true;
    if (!text.empty()) ++tried;
  }
  return false;
}

std::unique_ptr<EventSource> open_call_trace(ByteStream& bytes) {
  return std::make_unique<CallTrace>(bytes);
}

}  // namespace stint
