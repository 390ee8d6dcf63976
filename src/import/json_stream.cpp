#include "import/json_stream.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "import/json_landmarks.h"
#include "import/json_repair.h"
#include "support/error.h"

namespace stint {
namespace {

constexpr std::size_t kObjectsInBatch = 8;
constexpr std::size_t kLargestBatch = batch_size(4 << 20);
constexpr std::size_t kLongestPeeked = std::size_t{64} << 10;
constexpr std::size_t kLongestValue = std::size_t{64} << 20;

// Finds the end of a value, fed piece by piece. A damaged one ends where the next seems to start.
class ValueEnd {
 public:
  // How much of `piece` belongs to the value, if it ends there.
  std::optional<std::size_t> find(std::string_view piece) {
    for (std::size_t at = 0; at < piece.size(); ++at) {
      const auto c = static_cast<unsigned char>(piece[at]);
      if (in_string_) {
        if (line_broke_ && (c == '{' || c == ']')) return at;
        step_in_string(c);
        if (!in_string_ && depth_ == 0) return at + 1;
      } else if (c > ' ') {
        if (starts_sibling(c) || quotes_are_inverted(c)) return at;
        if (step_outside_string(c)) return at + 1;
      }
    }
    return std::nullopt;
  }

 private:
  // Returns whether `c` closes the value.
  bool step_outside_string(unsigned char c) {
    previous_ = c;
    in_string_ = c == '"';
    if (c == '{' || c == '[') {
      ++depth_;
      objects_ = objects_ << 1 | (c == '{' ? 1 : 0);
    }
    if (c != '}' && c != ']') return false;
    objects_ >>= 1;
    return --depth_ <= 0;
  }

  void step_in_string(unsigned char c) {
    line_broke_ = c == '\n' || (line_broke_ && (c <= ' ' || c == ','));
    in_string_ = escaped_ || c != '"';
    escaped_ = !escaped_ && c == '\\';
    if (in_string_ && c > ' ' && c != ',') string_end_ = {string_end_[1], c};
  }

  // After a stray quote, what lies between two objects passes for a string, with a key behind it.
  bool quotes_are_inverted(unsigned char c) const {
    return previous_ == '"' && string_end_[0] == '}' && string_end_[1] == '{' &&
           std::isalpha(c) != 0;
  }

  bool starts_sibling(unsigned char c) const {
    if (depth_ == 0) return previous_ != 0 && (c == ',' || c == '{' || c == '}' || c == ']');
    if (c != '{' || previous_ == ':' || previous_ == '[') return false;
    return previous_ != ',' || (objects_ & 1) != 0;
  }

  std::int64_t depth_ = 0;
  std::uint64_t objects_ = 0;  // A bit for each level that is an object, the innermost lowest.
  bool in_string_ = false;
  bool escaped_ = false;
  bool line_broke_ = false;  // In a string, with nothing of it since. It may have been cut there.
  unsigned char previous_ = 0;
  std::array<unsigned char, 2> string_end_{};  // Without blanks and commas.
};

constexpr std::string_view kJsonBlanks = " \t\r\n";

// The gap after the last "}" that seems to stand between two objects.
std::string_view last_gap(std::string_view text) {
  for (std::size_t end = text.size(); end > 0 && (end = text.rfind('}', end - 1)) != text.npos;) {
    const std::size_t next = text.find_first_not_of(", \t\r\n", end + 1);
    if (next == text.npos || text[next] != '{') continue;
    const std::size_t key = text.find_first_not_of(kJsonBlanks, next + 1);
    if (key != text.npos && text[key] == '"') return text.substr(end + 1, next - end - 1);
  }
  return {};
}

// Turns the line break between two objects into the comma that it stands for.
void add_commas(std::string& text) {
  for (std::size_t at = 0; (at = text.find("\n{", at)) != text.npos; ++at) {
    if (text[text.find_last_not_of(kJsonBlanks, at)] == '}') text[at] = ',';
  }
}

}  // namespace

char JsonStream::next() {
  for (std::string_view text; !(text = bytes_.peek(1)).empty(); bytes_.consume(1)) {
    // Zeros fill what a crash left unwritten.
    if (static_cast<unsigned char>(text.front()) > ' ') return text.front();
  }
  return 0;
}

bool JsonStream::take(char expected) {
  if (next() != expected) return false;
  bytes_.consume(1);
  return true;
}

std::optional<std::string> JsonStream::take_key() {
  take(',');
  if (take('}')) return std::nullopt;
  const std::uint64_t offset = bytes_.offset();
  const auto [quoted, ended] = next() == '"' ? peek_value(kLongestValue) : Value{};
  if (ended && quoted.size() >= 2) {
    std::string key(quoted.substr(1, quoted.size() - 2));
    bytes_.consume(quoted.size());
    if (take(':')) return key;
  }
  on_damage(offset, true);
  return std::nullopt;
}

void JsonStream::skip_value() {
  ValueEnd end;
  for (std::string_view piece; !(piece = bytes_.peek(1)).empty();) {
    const auto size = end.find(piece);
    bytes_.consume(size.value_or(piece.size()));
    if (size) return;
  }
}

bool JsonStream::peek_object(const Reader& read) {
  if (next() != '{') return false;
  const std::string_view text = bytes_.peek(kLongestPeeked).substr(0, kLongestPeeked);
  const auto size = ValueEnd().find(text);
  return size && parse_alone(text.substr(0, *size), read);
}

bool JsonStream::ends_without(std::initializer_list<std::string_view> texts) {
  for (const std::size_t longest : {kLongestPeeked, kLongestValue}) {
    const Value value = peek_value(longest);
    const auto is_inside = [&](auto text) { return value.text.find(text) != text.npos; };
    if (std::ranges::any_of(texts, is_inside)) return false;
    if (value.ended) return true;
  }
  return false;
}

void JsonStream::take_object(const Receiver& receiver) {
  next();
  if (bytes_.peek(kByteOrderMark.size()).starts_with(kByteOrderMark)) {
    return bytes_.consume(kByteOrderMark.size());
  }
  const std::uint64_t offset = bytes_.offset();
  while (!starts_.empty() && starts_.front() <= offset) starts_.pop_front();
  // What a damaged value has run over is not run over again, which keeps the time linear.
  const Value value = peek_value(starts_.empty() ? kLongestValue : starts_.front() - offset);
  if (!value.ended || !parse_alone(value.text, receiver.read)) {
    return skip_damage(value, receiver.landmark);
  }
  batch_bytes_ = std::clamp(value.text.size() * kObjectsInBatch, batch_bytes_, kLargestBatch);
  receiver.accept(offset);
  bytes_.consume(value.text.size());
}

// Goes on at the next likely start of an object, which may lie inside what passed for the value.
void JsonStream::skip_damage(Value value, std::string_view landmark) {
  const std::uint64_t offset = bytes_.offset();
  std::size_t size = std::max<std::size_t>(value.text.size(), 1);
  const std::string_view text = bytes_.peek(size + kLongestPeeked).substr(0, size + kLongestPeeked);
  if (starts_.empty() && !landmark.empty() && offset + size + kLongestPeeked / 2 > searched_end_) {
    for (const std::size_t start : objects_with_key(text, landmark)) {
      if (start > 0) starts_.push_back(offset + start);
    }
    searched_end_ = offset + size + kLongestPeeked;
  }
  if (!starts_.empty()) {
    const std::size_t following = text.find_first_not_of(", \t\r\n", size);
    const bool object_follows = value.ended && following != text.npos && text[following] == '{';
    if (!object_follows || starts_.front() < offset + size) size = starts_.front() - offset;
  } else if (!value.ended && size >= kLongestValue) {
    throw Error("{}: offset {}: a JSON value is over 64 MiB long", bytes_.name(), offset);
  }
  on_damage(offset, !value.ended && starts_.empty());
  bytes_.consume(std::min(size, bytes_.peek(size).size()));
}

void JsonStream::take_objects(const Receiver& receiver) {
  std::uint64_t batch_end = 0;
  for (char c = 0; (c = next()) != 0;) {
    if (take(']')) return;
    if (take(',')) continue;
    if (c == '{' && bytes_.offset() >= batch_end) {
      const std::uint64_t start = bytes_.offset();
      const std::size_t tried = take_batch(receiver);
      // Batches that keep failing early must not be paid for again and again.
      if (bytes_.offset() <= start + tried / 2) batch_end = start + tried;
    } else {
      take_object(receiver);
    }
  }
}

// Parses many objects in one call, as an array that is cut at a likely end of one. Stops before the
// last that it began, so a wrong guess or damage only leaves more for take_object().
// Returns the size of what it tried.
std::size_t JsonStream::take_batch(const Receiver& receiver) {
  const std::uint64_t offset = bytes_.offset();
  std::string_view batch = bytes_.peek(batch_bytes_).substr(0, batch_bytes_);
  const std::string_view gap = last_gap(batch);
  if (gap.empty()) return batch.size();
  batch = {batch.begin(), gap.begin()};
  text_.assign("[").append(batch).append("]");
  if (gap.find(',') == gap.npos) add_commas(text_);

  auto document = iterate();
  simdjson::ondemand::array array;
  if (document.get_array().get(array) != simdjson::SUCCESS) return batch.size();
  std::optional<std::size_t> unaccepted;
  for (auto element : array) {
    std::string_view token;
    if (element.raw_json_token().get(token) != simdjson::SUCCESS) break;
    if (unaccepted) receiver.accept(offset + *unaccepted);
    unaccepted = std::min<std::size_t>(token.data() - text_.data() - 1, batch.size());
    Object object;
    if (element.get_object().get(object) != simdjson::SUCCESS || !receiver.read(object)) break;
  }
  bytes_.consume(unaccepted.value_or(0));
  return batch.size();
}

bool JsonStream::parse_alone(std::string_view text, const Reader& read) {
  const auto parse = [&](std::string_view json) {
    text_ = json;
    auto document = iterate();
    Object object;
    return document.get_object().get(object) == simdjson::SUCCESS && read(object);
  };
  return parse(text) || parse(repair_json_strings(text));
}

JsonStream::Value JsonStream::peek_value(std::size_t longest) {
  ValueEnd end;
  for (std::size_t scanned = 0;;) {
    const std::string_view text = bytes_.peek(scanned + 1).substr(0, longest);
    if (text.size() == scanned) return {text, false};
    if (const auto rest = end.find(text.substr(scanned))) {
      return {text.substr(0, scanned + *rest), true};
    }
    scanned = text.size();
  }
}

simdjson::simdjson_result<simdjson::ondemand::document> JsonStream::iterate() {
  const std::size_t size = text_.size();
  text_.append(simdjson::SIMDJSON_PADDING, ' ');
  return parser_.iterate(text_.data(), size, text_.size());
}

}  // namespace stint
