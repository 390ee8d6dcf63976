// A recording as commands open it: its profile, and its events if it has a timeline.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/trace.h"
#include "support/mapped_file.h"

namespace stint {

struct OpenRecording {
  Profile profile;
  std::unique_ptr<Trace> trace = {};
};

// What is wanted of the events. See open_recorded_trace() for `warnings`.
struct TraceRequest {
  Window window;
  std::vector<Warning>& warnings;
};

// A .stint file. If `mapping` is set, `bytes` are its; otherwise they must outlive the trace.
OpenRecording open_profile_file(std::string_view bytes, std::shared_ptr<const MappedFile> mapping,
                                const std::string& name, std::optional<TraceRequest> request);

OpenRecording open_raw_recording(const std::filesystem::path& path, const std::string& name,
                                 std::optional<TraceRequest> request);

}  // namespace stint
