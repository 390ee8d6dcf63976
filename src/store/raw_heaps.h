// The heaps of a raw recording's program images, kept current while the programs run.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/heap_builder.h"
#include "store/heap_log_reader.h"
#include "store/heap_spool.h"

namespace stint {

inline constexpr raw::Ticks kEndOfTime = ~raw::Ticks{0};

// One image's heap before its stacks have names.
struct RawHeap {
  Heap heap;  // It has no frames, and refers to the stacks below.
  std::vector<RawHeapStack> stacks;
  raw::Ref allocator = 0;
  const HeapSpool* events = nullptr;
  std::vector<Warning> warnings;
  bool is_blind = false;  // The program's allocator could not be seen.
};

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

  // The heap so far. Nothing, with a warning where one is due, if the image has none.
  std::optional<RawHeap> heap_of(const std::string& image_path, std::vector<Warning>& warnings);

 private:
  struct Image;

  std::size_t read_image(Image& image, raw::Ticks until);
  static RawHeap current_heap(Image& image);

  std::filesystem::path folder_;
  const raw::Session& session_;
  bool is_collector_;
  TemporaryFile spool_file_;
  std::map<std::string, std::unique_ptr<Image>> images_;  // By path.
  std::vector<Image*> running_;
};

}  // namespace stint
