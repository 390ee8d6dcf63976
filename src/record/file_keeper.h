#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "store/new_images.h"
#include "symbols/elf_file.h"

namespace stint {

class RawImage;

// Holds open the executables and libraries of a session's programs, so that they still give names
// after being deleted or replaced. Readers find each through a link at kept_file_link().
class FileKeeper {
 public:
  explicit FileKeeper(std::filesystem::path folder);

 private:
  void watch(const std::stop_token& stop);
  void look_at_images();
  void keep_files_of(const RawImage& image);

  std::filesystem::path folder_;
  std::size_t most_files_;
  RunningImages<std::filesystem::path> running_{folder_};
  std::set<std::string> links_;
  std::vector<std::unique_ptr<ElfFile>> files_;
  std::jthread thread_;
};

}  // namespace stint
