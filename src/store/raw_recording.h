// A raw recording (format/raw.h) as a Profile. Its programs may still be running.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"
#include "store/raw_image.h"
#include "store/raw_names.h"
#include "store/timeline/timeline.h"

namespace stint {

class RawHeaps;

// Whether `path` is a session folder, or a file in one.
bool is_raw_recording(const std::filesystem::path& path);

std::filesystem::path session_folder_of(const std::filesystem::path& path);

class RawRecording {
 public:
  // Throws if the session's header is unusable.
  // Only the collector has `heaps`; others can read the heap only if it never ran.
  explicit RawRecording(const std::filesystem::path& path, RawHeaps* heaps = nullptr);

  // The recorded processes, in order of their start.
  const std::vector<int>& pids() const { return pids_; }

  // All processes, or one. Throws if there is none.
  Profile read(std::optional<int> pid = std::nullopt);

  // The timeline of the profile that was read last, if the recording has one.
  std::optional<Timeline>& timeline() { return timeline_; }

  // Lets the processes that still run end at this time, without a warning.
  void take_as_snapshot(raw::Ticks time);

 private:
  // Images are mapped one at a time, since a session may have more than a process can map.
  struct ListedImage {
    std::string path;
    raw::Image header;
    std::optional<raw::Ticks> replaced_at;  // When the next program in its process started.
  };
  struct ReadImage;
  using Selection = std::vector<const ListedImage*>;

  void list_images();
  void describe_switches(Profile& profile);
  raw::Ticks end_of(const ListedImage& listed, const RawImage& image, Profile& profile) const;
  ReadImage read_image(const ListedImage& listed, FunctionNames& names, Profile& profile);
  static void share_samples(std::vector<ReadImage>& images);
  void add_image(ReadImage image, FunctionNames& names, Profile& profile);
  void add_heaps(const Selection& images, FunctionNames& names, Profile& profile);
  Profile describe_session() const;
  std::uint64_t count_unfollowed_spawns() const;

  std::filesystem::path folder_;
  RawHeaps* heaps_;
  raw::Session session_{};
  std::string command_;
  std::vector<ListedImage> images_;  // By start.
  std::vector<int> pids_;
  absl::flat_hash_map<int, std::vector<std::size_t>> images_by_pid_;
  std::uint64_t unfollowed_spawns_ = 0;
  CodeFiles files_{folder_};
  std::vector<raw::Ticks> switches_;
  bool is_paused_ = false;
  std::optional<Timeline> timeline_;
};

}  // namespace stint
