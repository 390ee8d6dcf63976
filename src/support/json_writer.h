#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/output_file.h"

namespace stint {

// One string with its quotes, repaired as JsonWriter does, for text that is written many times.
std::string json_string(std::string_view text);

// Streams one JSON value and a final newline. Strings may hold any bytes; what is not UTF-8
// becomes U+FFFD. Numbers that are not finite become null.
//
//   json.begin_object().field("unit", "ns").key("rows").begin_array().end_array().end_object();
class JsonWriter {
 public:
  explicit JsonWriter(OutputFile& out);
  explicit JsonWriter(std::function<void(std::string_view)> write);
  JsonWriter(const JsonWriter&) = delete;
  JsonWriter& operator=(const JsonWriter&) = delete;
  ~JsonWriter();

  JsonWriter& begin_object();
  JsonWriter& end_object();
  JsonWriter& begin_array();
  JsonWriter& end_array();
  JsonWriter& key(std::string_view name) { return value(name); }

  JsonWriter& value(std::nullptr_t);
  JsonWriter& value(bool truth);
  JsonWriter& value(double number);
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    return literal(view(fmt::format_int(number)));
  }
  template <typename Value>
  JsonWriter& value(const std::optional<Value>& known) {
    return known ? value(*known) : value(nullptr);
  }
  // A number that is already spelt out, for digits that a double would lose.
  JsonWriter& literal(std::string_view number);

  template <typename Value>
  JsonWriter& field(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

 private:
  static std::string_view view(const fmt::format_int& digits) {
    return {digits.data(), digits.size()};
  }
  JsonWriter& drain();

  struct State;
  std::unique_ptr<State> state_;
  std::function<void(std::string_view)> write_;
};

}  // namespace stint
