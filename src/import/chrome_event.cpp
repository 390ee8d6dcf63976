#include "import/chrome_event.h"

#include <algorithm>
#include <cstring>

namespace stint {
namespace {

using JsonValue = simdjson::ondemand::value;

// A scalar's text, without quotes, or none for null. Only a string with escapes is copied.
[[gnu::always_inline]] inline bool read_scalar(JsonValue& value, std::string_view& result) {
  std::string_view text = value.raw_json_token();
  while (text.size() > 1 && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  result = text == "null" ? std::string_view() : text;
  if (!text.starts_with('"')) return true;
  constexpr std::size_t kShortestEscaped = 4;
  if (text.size() >= kShortestEscaped && text.find('\\') != std::string_view::npos) {
    return value.get_string().get(result) == simdjson::SUCCESS;
  }
  result = text.substr(1, text.size() - 2);
  return true;
}

bool read_arguments(JsonValue& value, std::vector<ChromeEvent::Argument>& arguments) {
  if (!value.raw_json_token().starts_with('{')) return true;
  for (auto member : value.get_object()) {
    ChromeEvent::Argument& argument = arguments.emplace_back();
    JsonValue content;
    if (member.unescaped_key().get(argument.key) != simdjson::SUCCESS ||
        member.value().get(content) != simdjson::SUCCESS) {
      return false;
    }
    argument.is_string = content.raw_json_token().starts_with('"');
    if (!read_scalar(content, argument.text)) return false;
  }
  return true;
}

// The padding after the parser's input makes it safe to compare past a short key.
template <std::size_t kSize>
bool key_is(const char* key, const char (&name)[kSize]) {  // NOLINT(modernize-avoid-c-arrays)
  return std::memcmp(key, name, kSize - 1) == 0 && key[kSize - 1] == '"';
}

std::string_view* field_for(ChromeEvent& event, const char* key) {
  if (key_is(key, "ph")) return &event.phase;
  if (key_is(key, "ts")) return &event.time;
  if (key_is(key, "pid")) return &event.process;
  if (key_is(key, "tid")) return &event.thread;
  if (key_is(key, "name")) return &event.name;
  if (key_is(key, "dur")) return &event.duration;
  if (key_is(key, "cat")) return &event.category;
  if (key_is(key, "tdur")) return &event.thread_duration;
  if (key_is(key, "id")) return &event.id;
  if (key_is(key, "sf")) return &event.frame;
  if (key_is(key, "parent")) return &event.parent_frame;
  if (key_is(key, "weight")) return &event.weight;
  return nullptr;
}

}  // namespace

bool ChromeEvent::read(JsonStream::Object& object, bool all_arguments) {
  // A chain of assignments would wait for each store in turn.
  const auto clear = [](auto&... fields) { ((fields = {}), ...); };
  clear(phase, name, category, process, thread, time, duration, thread_duration, id, frame,
        parent_frame, weight, id_is_global);
  arguments.clear();
  for (auto member : object) {
    if (member.error() != simdjson::SUCCESS) return false;
    simdjson::ondemand::field& field = member.value_unsafe();
    const char* key = field.key().raw();
    if (std::string_view* text = field_for(*this, key)) {
      if (!read_scalar(field.value(), *text)) return false;
    } else if (key_is(key, "args")) {
      const bool wanted = all_arguments || phase.empty() || phase == "M" || phase == "C";
      if (wanted && !read_arguments(field.value(), arguments)) return false;
    } else if (key_is(key, "id2")) {
      std::vector<Argument> scoped;
      if (!read_arguments(field.value(), scoped)) return false;
      if (scoped.empty()) continue;
      id = scoped.front().text;
      id_is_global = scoped.front().key == "global";
    }
  }
  return true;
}

const ChromeEvent::Argument* ChromeEvent::argument(std::string_view key) const {
  const auto found = std::ranges::find(arguments, key, &Argument::key);
  return found != arguments.end() ? &*found : nullptr;
}

}  // namespace stint
