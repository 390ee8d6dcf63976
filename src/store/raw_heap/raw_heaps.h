// The heaps of a raw recording's program images, kept current while the programs run.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/new_images.h"
#include "store/raw_heap/raw_heap.h"
#include "support/temporary_file.h"

namespace stint {

inline constexpr raw::Ticks kEndOfTime = ~raw::Ticks{0};

class RawHeaps {
 public:
  // There is one collector, and it alone sees every event. `session` must outlive this.
  RawHeaps(std::filesystem::path folder, const raw::Session& session, bool is_collector);
  ~RawHeaps();

  void find_new_images();
  // Replays the events up to `until` (see HeapLogReader), and returns how many there were.
  std::size_t read(raw::Ticks until);
  // Notes how much memory each process holds, and lets go of the tables of those that have ended.
  void look_at_processes();
  // Saves the heaps that have changed, for other readers of the folder. They hold up to `time`.
  void save_checkpoints(raw::Ticks time);

  // The heap so far. Nothing, with a warning where one is due, if the image has none.
  std::optional<RawHeap> heap_of(const std::string& image_path, std::vector<Warning>& warnings);

 private:
  struct Image;

  void start_replay(Image& image);
  std::size_t read_image(Image& image, raw::Ticks until);
  void note_change(Image& image);
  void close(Image& image);
  static RawHeap current_heap(Image& image);

  NewImages new_images_;
  std::vector<std::filesystem::path> without_header_;
  const raw::Session& session_;
  bool is_collector_;
  TemporaryFile spool_file_;
  absl::flat_hash_map<std::string, std::unique_ptr<Image>> images_;  // By path.
  std::vector<Image*> running_;
  std::vector<Image*> unsaved_;
};

}  // namespace stint
