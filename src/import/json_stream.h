// Walks a JSON file that may be huge, cut short or damaged. It finds where values start and end,
// and leaves the parsing of each to simdjson, which needs its input whole and valid.
#pragma once

#include <simdjson.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "import/byte_stream.h"
#include "model/batch_size.h"

namespace stint {

class JsonStream {
 public:
  using Object = simdjson::ondemand::object;

  using Reader = std::function<bool(Object&)>;  // Returns false for a syntax error.

  // One object is read and, only once it has proved whole, accepted. Its strings last until then.
  struct Receiver {
    Reader read;
    std::function<void(std::uint64_t offset)> accept;
    std::string_view landmark = {};  // A quoted key that each has, to find the next after damage.
  };

  explicit JsonStream(ByteStream& bytes) : bytes_(bytes) {}

  // The next character that is not white space; 0 at the end.
  char next();
  bool take(char expected);

  // Inside an object: the next key as it is spelt, or nothing once the object has ended.
  std::optional<std::string> take_key();
  void skip_value();
  // Reads the next value and leaves it in place, if it is an object of modest size.
  bool peek_object(const Reader& read);
  // Whether the next value, sound or not, ends without any of these texts. It stays in place.
  bool ends_without(std::initializer_list<std::string_view> texts);
  void take_object(const Receiver& receiver);
  // After "[": every object up to "]", with or without commas.
  void take_objects(const Receiver& receiver);

  // Told of each value that could not be read.
  std::function<void(std::uint64_t offset, bool cut)> on_damage;

 private:
  struct Value {
    std::string_view text;
    bool ended = false;  // If not, the file or the allowed length ended first.
  };

  void skip_damage(Value value, std::string_view landmark);
  std::size_t take_batch(const Receiver& receiver);
  bool parse_alone(std::string_view text, const Reader& read);
  Value peek_value(std::size_t longest);
  simdjson::simdjson_result<simdjson::ondemand::document> iterate();

  ByteStream& bytes_;
  simdjson::ondemand::parser parser_;
  std::size_t batch_bytes_ = batch_size(32 << 10);  // Grows to hold several of the objects.
  std::string text_;                                // What the parser is working on.
  // Where objects seem to start in the text that follows damage, and how far that was searched.
  std::deque<std::uint64_t> starts_;
  std::uint64_t searched_end_ = 0;
};

}  // namespace stint
