#include "import/json_stream.h"

#include <algorithm>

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
        if (starts_sibling(c)) return at;
        if (previous_ == 0) outermost_ = c;
        previous_ = c;
        in_string_ = c == '"';
        if (c == '{' || c == '[') ++depth_;
        if ((c == '}' || c == ']') && --depth_ <= 0) return at + 1;
      }
    }
    return std::nullopt;
  }

 private:
  void step_in_string(unsigned char c) {
    line_broke_ = c == '\n' || (line_broke_ && (c <= ' ' || c == ','));
    in_string_ = escaped_ || c != '"';
    escaped_ = !escaped_ && c == '\\';
  }

  bool starts_sibling(unsigned char c) const {
    if (depth_ == 0) return previous_ != 0 && (c == ',' || c == '{' || c == '}' || c == ']');
    return c == '{' && depth_ == 1 && outermost_ == '{' && previous_ != ':';
  }

  std::int64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  bool line_broke_ = false;  // In a string, with nothing of it since. It may have been cut there.
  unsigned char outermost_ = 0;
  unsigned char previous_ = 0;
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
  if (take('}') || next() == 0) return std::nullopt;
  const std::uint64_t offset = bytes_.offset();
  const auto quoted = next() == '"' ? peek_value() : std::nullopt;
  if (quoted && quoted->size() >= 2) {
    std::string key(quoted->substr(1, quoted->size() - 2));
    bytes_.consume(quoted->size());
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

void JsonStream::take_object(const Receiver& receiver) {
  next();
  const std::uint64_t offset = bytes_.offset();
  const auto text = peek_value();
  if (text && parse_alone(*text, receiver.read)) {
    batch_bytes_ = std::clamp(text->size() * kObjectsInBatch, batch_bytes_, kLargestBatch);
    receiver.accept(offset);
  } else {
    on_damage(offset, !text);
  }
  bytes_.consume(text ? std::max<std::size_t>(text->size(), 1) : bytes_.peek(1).size());
}

bool JsonStream::take_objects(const Receiver& receiver) {
  std::uint64_t batch_end = 0;
  for (char c = 0; (c = next()) != 0;) {
    if (take(']')) return true;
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
  return false;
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

// Nothing if the file ends inside it.
std::optional<std::string_view> JsonStream::peek_value() {
  ValueEnd end;
  for (std::size_t scanned = 0; scanned <= kLongestValue;) {
    const std::string_view text = bytes_.peek(scanned + 1);
    if (text.size() == scanned) return std::nullopt;
    if (const auto rest = end.find(text.substr(scanned))) return text.substr(0, scanned + *rest);
    scanned = text.size();
  }
  throw Error("{}: offset {}: a JSON value is over 64 MiB long", bytes_.name(), bytes_.offset());
}

simdjson::simdjson_result<simdjson::ondemand::document> JsonStream::iterate() {
  const std::size_t size = text_.size();
  text_.append(simdjson::SIMDJSON_PADDING, ' ');
  return parser_.iterate(text_.data(), size, text_.size());
}

}  // namespace stint
