#include "import/call_trace.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include "import/decimal.h"
#include "import/line_reader.h"
#include "model/name_table.h"

namespace stint {
namespace {

struct CallLine {
  std::uint64_t number = 0;
  bool well_formed = false;
  bool entry = false;
  std::uint32_t depth = 0;
  std::int64_t thread = 0;
  std::string_view name;  // The whole line, if that is not well formed.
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
  // Most have one digit or two, and no processor can predict which.
  if (text.size() > 2) {
    const unsigned first = text[0] - '0';
    const unsigned second = text[1] - '0';
    const unsigned has_two = second < 10 ? 1 : 0;
    if (first < 10 && text[1 + has_two] == ']') {
      number = first + has_two * (first * 9 + second);
      text.remove_prefix(2 + has_two);
      return true;
    }
  }
  if (!take_number(text, number) || !text.starts_with(']')) return false;
  text.remove_prefix(1);
  return true;
}

class CallLineParser {
 public:
  [[gnu::always_inline]] bool parse(std::string_view text, CallLine& line) {
    static_assert(('<' | 2) == '>');  // One test for both, as no processor can predict which it is.
    if (text.empty() || (text[0] | 2) != '>') return false;
    line.entry = text[0] == '>';
    const bool is_long = text.size() >= sizeof(Bytes) + kLowDigits;
    text.remove_prefix(1);
    if (!take_bracketed(text, line.depth) || !take_bracketed(text, line.thread)) return false;
    std::uint64_t low = 0;
    if (!is_long || text.size() <= time_size_ ||
        (before_low_digits(text) & time_mask_) != time_start_ ||
        !read_eight_digits(text.end() - kLowDigits, low)) [[unlikely]] {
      return parse_name_and_time(text, is_long, line);
    }
    line.name = {text.data(), text.size() - time_size_};
    return !__builtin_add_overflow(time_base_, low, &line.time);
  }

  // Parsing a few lines apart from acting on them lets the processor work on several at once.
  // Returns how many there were; 0 at the end.
  std::size_t parse_some(LineReader& lines, std::span<CallLine> parsed) {
    std::size_t count = 0;
    while (count < parsed.size() && (count == 0 || !lines.must_refill())) {
      const auto whole = lines.next();
      if (!whole) break;
      const std::string_view text = trim_blanks(*whole);
      if (text.empty()) continue;
      CallLine& line = parsed[count++];
      line.number = lines.number();
      line.well_formed = parse(text, line);
      if (line.well_formed) continue;
      const std::string_view unmarked = without_byte_order_mark(text);
      line.well_formed = parse_again(unmarked, line);
      if (!line.well_formed) line.name = text;
      if (unmarked.empty()) --count;
    }
    return count;
  }

 private:
  using Bytes = __uint128_t;
  static constexpr std::size_t kLowDigits = 8;
  static constexpr Timestamp kLowRange = 100'000'000;

  [[gnu::noinline]] bool parse_again(std::string_view text, CallLine& line) {
    return parse(text, line);
  }

  // These may start before the text, but lie within a line that `is_long`.
  static Bytes before_low_digits(std::string_view text) {
    Bytes bytes = 0;
    std::memcpy(&bytes, text.end() - kLowDigits - sizeof bytes, sizeof bytes);
    return bytes;
  }

  bool parse_name_and_time(std::string_view text, bool is_long, CallLine& line) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string_view::npos || equals == 0) return false;
    line.name = text.substr(0, equals);
    std::string_view digits = text.substr(equals + 1);
    if (!take_number(digits, line.time) || !digits.empty()) return false;
    if (is_long && line.time >= kLowRange) {
      time_size_ = text.size() - equals;
      time_mask_ = ~Bytes{0} << 8 * (sizeof(Bytes) + kLowDigits - time_size_);
      time_start_ = before_low_digits(text) & time_mask_;
      time_base_ = line.time - line.time % kLowRange;
    }
    return true;
  }

  // Neighbouring times differ only in their low digits. These are the "=" and the other digits of
  // the last, and their value.
  Bytes time_start_ = 1;  // At first it matches nothing.
  Bytes time_mask_ = 0;
  std::size_t time_size_ = 0;
  Timestamp time_base_ = 0;
};

// A title may have brackets too, but neither starts nor ends as an event does.
bool is_damaged_call(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  return text.find("][") != text.npos &&
         (text.find_first_of("<>") == 0 ||
          (equals != text.npos && whole_text_as<Timestamp>(text.substr(equals + 1))));
}

// Whether a time is too short to follow one that came before it.
bool lost_digits(Timestamp time, Timestamp earlier) {
  return time < earlier && std::to_string(time).size() < std::to_string(earlier).size();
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
    const auto give = [&](const CallLine& line) {
      builder.at("line", line.number);
      const bool is_first = std::exchange(first, false);
      if (!line.well_formed) {
        if (is_first && !is_damaged_call(line.name)) return;  // A title.
        return builder.warn("bad_line",
                            "not of the form >[DEPTH][THREAD]NAME=TIME; it was skipped");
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
    };
    CallLineParser parser;
    std::array<CallLine, 64> parsed;
    CallLine previous;
    std::optional<Timestamp> start;
    while (const std::size_t count = parser.parse_some(lines, parsed)) {
      const CallLine& last = parsed[count - 1];
      // A line without a line end comes alone.
      if (lines.ends_in_digit() && last.well_formed && start &&
          lost_digits(last.time, last.thread == previous.thread ? previous.time : *start)) {
        builder.at("line", last.number);
        return builder.warn("cut_file", "the file ends inside a time; the line was skipped");
      }
      const auto batch = std::span(parsed).first(count);
      std::ranges::for_each(batch, give);
      const auto latest =
          std::ranges::find_if(batch.rbegin(), batch.rend(), &CallLine::well_formed);
      if (latest == batch.rend()) continue;
      previous = *latest;
      if (!start) start = std::ranges::find_if(batch, &CallLine::well_formed)->time;
    }
  }

 private:
  ByteStream& bytes_;
  bool started_ = false;
};

}  // namespace

bool is_call_trace(ByteStream& bytes) {
  constexpr int kLinesTried = 20;
  // JSON is often one huge line, which must not be brought into memory to find its end.
  constexpr std::size_t kLongestTitle = 4096;
  std::string_view start = trim_blanks(bytes.peek(kLongestTitle).substr(0, kLongestTitle));
  if (start.find_first_of("[{") == 0 && start.find('\n') == start.npos) return false;
  start = peek_lines(bytes);
  for (int tried = 0; tried < kLinesTried && !start.empty();) {
    const std::string_view text = trim_blanks(take_line(start));
    if (CallLine line; CallLineParser().parse(text, line)) return true;
    if (!text.empty()) ++tried;
  }
  return false;
}

std::unique_ptr<EventSource> open_call_trace(ByteStream& bytes) {
  return std::make_unique<CallTrace>(bytes);
}

}  // namespace stint
