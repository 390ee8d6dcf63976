// The formats that a FILE may have: how each is recognised and opened.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/input.h"
#include "import/byte_stream.h"
#include "model/trace.h"
#include "store/timeline/recording_file.h"

namespace stint::cli {

// What a format's reader is given.
struct Opening {
  const std::string& path;
  const InputOptions& options;
  ByteStream& bytes;
  bool wants_events;
  std::optional<TraceRequest> timeline;
};

// Either or both. With a window, or without a profile, the events are summed into one.
struct Opened {
  std::optional<Profile> profile = {};
  std::unique_ptr<EventSource> events = {};
  std::unique_ptr<Trace> timeline = {};
};

struct InputFormat {
  std::string_view name;
  bool (*recognise)(ByteStream&);  // Null if only --input-format chooses it.
  Opened (*open)(const Opening&);
};

// All of a .stint file. It lasts as long as `mapping`, or without one as long as the stream.
struct WholeContent {
  std::string_view bytes;
  std::shared_ptr<const MappedFile> mapping = {};
};
WholeContent whole_content(const std::string& path, ByteStream& stream);

std::span<const InputFormat> input_formats();
// The one that the options name, or else the first that recognises the content. Throws if none
// does.
const InputFormat& format_of(ByteStream& bytes, const InputOptions& options);

}  // namespace stint::cli
