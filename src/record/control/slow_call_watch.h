// Finds slow calls of the functions and scopes that the user named. The runtime knows no names, so
// it notes every site's slow calls, and demotes none until this has said that it is not watched.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "record/session.h"
#include "store/new_images.h"
#include "store/raw_names.h"

namespace stint {

struct SlowCall {
  std::string name;
  raw::Ticks duration = 0;
};

class SlowCallWatch {
 public:
  SlowCallWatch(Session& session, std::function<bool(std::string_view)> is_watched)
      : session_(session), is_watched_(std::move(is_watched)) {}

  // The slowest that has ended since the last look.
  std::optional<SlowCall> look();
  bool has_matched() const { return has_matched_; }

 private:
  struct Watched {
    raw::Ref site;
    std::string name;
    raw::Ticks slow_call = 0;
  };

  struct Image {
    explicit Image(std::filesystem::path file) : path(std::move(file)) {}

    std::filesystem::path path;
    std::unique_ptr<RawImage> mapped;
    std::vector<Watched> watched;
  };

  void judge_new_sites(Image& running);
  const std::string& function_name(CodeFile& file, std::uint64_t address);

  Session& session_;
  std::function<bool(std::string_view)> is_watched_;
  std::uint32_t known_sites_ = 0;
  CodeFiles files_{session_.folder()};
  absl::flat_hash_map<std::pair<CodeFile*, std::uint64_t>, std::string> names_;
  RunningImages<Image> running_{session_.folder()};
  bool has_matched_ = false;
};

}  // namespace stint
