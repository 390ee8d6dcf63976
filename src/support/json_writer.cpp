#include "support/json_writer.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cmath>

#include "support/text.h"

namespace stint {

std::string json_string(std::string_view text) {
  const std::string repaired = valid_utf8(text);
  rapidjson::StringBuffer quoted;
  rapidjson::Writer<rapidjson::StringBuffer>(quoted).String(
      repaired.data(), static_cast<rapidjson::SizeType>(repaired.size()));
  return {quoted.GetString(), quoted.GetSize()};
}

struct JsonWriter::State {
  rapidjson::StringBuffer pending;
  rapidjson::Writer<rapidjson::StringBuffer> writer{pending};
};

JsonWriter::JsonWriter(OutputFile& out)
    : JsonWriter([&out](std::string_view text) { out.write(text); }) {}

JsonWriter::JsonWriter(std::function<void(std::string_view)> write)
    : state_(std::make_unique<State>()), write_(std::move(write)) {}

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::drain() {
  constexpr std::size_t kPendingBytes = 16384;
  const bool complete = state_->writer.IsComplete();
  if (complete) state_->pending.Put('\n');
  if (complete || state_->pending.GetSize() >= kPendingBytes) {
    write_({state_->pending.GetString(), state_->pending.GetSize()});
    state_->pending.Clear();
  }
  return *this;
}

JsonWriter& JsonWriter::begin_object() {
  state_->writer.StartObject();
  return *this;
}

JsonWriter& JsonWriter::end_object() {
  state_->writer.EndObject();
  return drain();
}

JsonWriter& JsonWriter::begin_array() {
  state_->writer.StartArray();
  return *this;
}

JsonWriter& JsonWriter::end_array() {
  state_->writer.EndArray();
  return drain();
}

JsonWriter& JsonWriter::value(std::nullptr_t) { return literal("null"); }

JsonWriter& JsonWriter::value(bool truth) { return literal(truth ? "true" : "false"); }

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return value(nullptr);
  state_->writer.Double(number);
  return drain();
}

JsonWriter& JsonWriter::value(std::string_view text) {
  std::string repaired;
  // An empty view may have no address, which the writer does not accept.
  if (text.empty() || !is_printable_ascii(text)) text = repaired = valid_utf8(text);
  state_->writer.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  return drain();
}

JsonWriter& JsonWriter::literal(std::string_view number) {
  state_->writer.RawValue(number.data(), number.size(), rapidjson::kNumberType);
  return drain();
}

}  // namespace stint
