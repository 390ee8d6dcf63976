#include "store/timeline/recording_file.h"

#include <algorithm>

#include "store/profile_file.h"
#include "store/raw_recording.h"
#include "store/timeline/recorded_trace.h"
#include "store/timeline/ring_copy.h"
#include "support/progress.h"

namespace stint {
namespace {

bool overlaps(TimeSpan times, TickSpan wanted) {
  return static_cast<raw::Ticks>(times.first) < wanted.to &&
         static_cast<raw::Ticks>(times.last) >= wanted.from;
}

BatchSource batches_in(std::shared_ptr<ChunkReader> chunks,
                       std::shared_ptr<const MappedFile> mapping) {
  return [chunks = std::move(chunks), mapping = std::move(mapping)](
             TickSpan wanted, std::vector<Warning>& damage, const auto& visit) {
    std::vector<Chunk> chosen;
    std::ranges::copy_if(chunks->chunks(), std::back_inserter(chosen), [&](const Chunk& chunk) {
      return chunk.kind == ChunkKind::events && overlaps(chunk.times, wanted);
    });
    PageBatch batch;
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      const auto parse = [&](std::string_view payload) { unpack(payload, batch); };
      if (chunks->read(chosen[index], parse)) visit(batch);
      if (mapping) mapping->release(chosen[index].stored);
      note_progress(index + 1, chosen.size());
    }
    for (const Warning& found : chunks->damage()) {
      add_warning(damage, found.kind, found.count, found.message + "; its events are missing.");
    }
  };
}

}  // namespace

OpenRecording open_profile_file(std::string_view bytes, std::shared_ptr<const MappedFile> mapping,
                                const std::string& name, std::optional<TraceRequest> request) {
  const auto chunks = std::make_shared<ChunkReader>(bytes, name);
  OpenRecording opened{read_profile(*chunks)};
  if (!request) return opened;
  if (mapping) mapping->release(bytes);
  if (std::optional<Timeline> timeline = read_timeline(*chunks, opened.profile)) {
    opened.trace = open_recorded_trace(name, opened.profile, std::move(*timeline),
                                       batches_in(chunks, std::move(mapping)), request->window,
                                       request->warnings);
  }
  return opened;
}

OpenRecording open_raw_recording(const std::filesystem::path& path, const std::string& name,
                                 std::optional<TraceRequest> request) {
  if (!request) return {RawRecording(path).read()};
  const auto rings =
      std::make_shared<RingCopy>(copy_rings(session_folder_of(path), DrainedPages::copied));
  RawRecording recording(path);
  OpenRecording opened{recording.read()};
  if (std::optional<Timeline>& timeline = recording.timeline()) {
    rings->describe(*timeline);
    const auto batches = [rings](TickSpan, std::vector<Warning>&, const auto& visit) {
      for (const RingCopy::Batch& batch : rings->batches) visit(batch.events);
    };
    opened.trace = open_recorded_trace(name, opened.profile, std::move(*timeline), batches,
                                       request->window, request->warnings);
  }
  return opened;
}

}  // namespace stint
