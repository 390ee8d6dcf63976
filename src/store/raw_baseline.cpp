#include "store/raw_baseline.h"

#include <array>
#include <fstream>
#include <span>
#include <utility>

#include "support/error.h"
#include "support/mapped_file.h"
#include "support/output_file.h"

namespace stint {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSwitchesFile = "switches";

fs::path baseline_path(fs::path image) { return image.replace_extension(".base"); }

// Both files are arrays of these.
std::vector<std::uint64_t> read_words(const fs::path& path) {
  const MappedFile file(path);
  std::vector<std::uint64_t> words(file.bytes().size() / sizeof(std::uint64_t));
  file.bytes().copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(std::uint64_t));
  return words;
}

std::string_view bytes_of(std::span<const std::uint64_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace

Switches::Switches(const fs::path& folder, const raw::Session& session)
    : path_(folder / kSwitchesFile) {
  if (fs::exists(path_)) {
    times_ = read_words(path_);
    saved_ = times_.size();
  } else if (session.control.is_paused == 0) {
    times_ = {session.start};
  }
}

void Switches::toggle(raw::Ticks time) {
  times_.push_back(time);
  save(std::exchange(saved_, times_.size()));
}

void Switches::reset(raw::Ticks time) {
  times_.assign(is_paused() ? 0 : 1, time);
  saved_ = times_.size();
  save(0);
}

void Switches::save(std::size_t first) const {
  std::ofstream file(path_, first > 0 ? std::ios::app : std::ios::trunc);
  file << bytes_of(std::span(times_).subspan(first)) << std::flush;
  if (!file) throw errno_error(path_.string(), "write");
}

Baseline::Baseline(const fs::path& image, bool is_paused) : is_paused_(is_paused) {
  if (!fs::exists(baseline_path(image))) return;
  const std::vector<std::uint64_t> words = read_words(baseline_path(image));
  if (!words.empty()) is_paused_ = words.front() != 0;
  for (std::size_t at = 1; at + 1 < words.size(); at += 2) parts_[words[at]] = words[at + 1];
}

void Baseline::toggle(const Sums& sums) {
  for (const auto& [address, sum] : sums) {
    std::uint64_t& part = parts_[address];
    part = sum - part;
  }
  is_paused_ = !is_paused_;
}

void Baseline::reset(Sums sums) { parts_ = is_paused_ ? Sums{} : std::move(sums); }

void Baseline::save(const fs::path& image) const {
  OutputFile file(baseline_path(image));
  file.write(bytes_of(std::array{std::uint64_t{is_paused_}}));
  for (const auto& [address, part] : parts_) {
    if (part != 0) file.write(bytes_of(std::array{address, part}));
  }
  file.commit();
}

}  // namespace stint
