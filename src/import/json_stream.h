// Walks a JSON file that may be huge, cut short or damaged. It finds where values start and end,
// and leaves the parsing of each to simdjson, which needs its input whole and valid.
#pragma once

#include <simdjson.h>

#include <cstdint>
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
  void take_object(const Receiver& receiver);
  // After "[": every object up to "]", with or without commas. Returns false if the file ended
  // first.
  bool take_objects(const Receiver& receiver);

  // Told of each value that could not be read.
  std::function<void(std::uint64_t offset, bool cut)> on_damage;

 private:
  std::size_t take_batch(const Receiver& receiver);
  bool parse_alone(std::string_view text, const Reader& read);
  std::optional<std::string_view> peek_value();
  simdjson::simdjson_result<simdjson::ondemand::document> iterate();

  ByteStream& bytes_;
  simdjson::ondemand::parser parser_;
  std::size_t batch_bytes_ = batch_size(32 << 10);  // Grows to hold several of the objects.
  std::string text_;                                // What the parser is working on.
};

}  // namespace stint
