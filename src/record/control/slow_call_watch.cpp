#include "record/control/slow_call_watch.h"

#include <fcntl.h>

#include <atomic>
#include <cstring>

#include "support/descriptor.h"

namespace stint {

std::optional<SlowCall> SlowCallWatch::look() {
  const std::uint32_t sites = std::atomic_ref(session_.header().control.sites);
  if (std::exchange(known_sites_, sites) != sites) {
    for (const std::filesystem::path& path : image_files(session_.folder())) judge_new_sites(path);
  }
  std::optional<SlowCall> slowest;
  for (Watched& site : watched_) {
    raw::Ticks duration = 0;
    std::memcpy(&duration, site.file->bytes().data() + site.offset + offsetof(raw::Site, slow_call),
                sizeof duration);
    if (std::exchange(site.slow_call, duration) == duration) continue;
    if (!slowest || duration > slowest->duration) slowest = {site.name, duration};
  }
  return slowest;
}

const std::string& SlowCallWatch::function_name(CodeFile& file, std::uint64_t address) {
  const auto [entry, is_new] = names_.try_emplace(std::pair(&file, address));
  if (is_new) entry->second = file.symbols.name_at(address).name;
  return entry->second;
}

void SlowCallWatch::judge_new_sites(const std::filesystem::path& path) {
  const RawImage image(path);
  const auto modules = files_.of(image);
  const Descriptor writable(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  std::shared_ptr<const MappedFile> lasting;
  const auto judge = [&](raw::Ref ref, const raw::Site& site) {
    const auto module = modules.find(site.module);
    const bool is_function = site.kind == raw::SiteKind::function && module != modules.end();
    if (site.watch != raw::Watch::undecided ||
        !(is_function || site.kind == raw::SiteKind::scope)) {
      return;
    }
    const std::string name = is_function ? function_name(*module->second, site.address)
                                         : std::string(image.text(site.name));
    const raw::Watch verdict = is_watched_(name) ? raw::Watch::watched : raw::Watch::unwatched;
    const std::size_t offset = image.offset_of(ref);
    const auto at = static_cast<off_t>(offset + offsetof(raw::Site, watch));
    if (pwrite(writable.get(), &verdict, sizeof verdict, at) < 0 ||
        verdict != raw::Watch::watched) {
      return;
    }
    if (!lasting) lasting = std::make_shared<MappedFile>(path);
    watched_.push_back({lasting, offset, name});
  };
  image.for_each<raw::Thread>(raw::BlockKind::thread, 0, [&](raw::Ref thread, const raw::Thread&) {
    image.for_each<raw::Site>(raw::BlockKind::sites, thread, judge);
  });
}

}  // namespace stint
