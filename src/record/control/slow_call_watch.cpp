#include "record/control/slow_call_watch.h"

#include <fcntl.h>

#include <atomic>

#include "support/descriptor.h"

namespace stint {

std::optional<SlowCall> SlowCallWatch::look() {
  const std::uint32_t sites = std::atomic_ref(session_.header().control.sites);
  const bool has_new_sites = std::exchange(known_sites_, sites) != sites;
  if (has_new_sites) running_.find_new();
  std::optional<SlowCall> slowest;
  running_.look_at_each([&](Image& image, bool is_over) {
    if (has_new_sites || is_over) judge_new_sites(image);
    for (Watched& watched : image.watched) {
      const raw::Ticks duration = image.mapped->word(watched.site + offsetof(raw::Site, slow_call));
      if (std::exchange(watched.slow_call, duration) == duration) continue;
      if (!slowest || duration > slowest->duration) slowest = {watched.name, duration};
    }
  });
  return slowest;
}

const std::string& SlowCallWatch::function_name(CodeFile& file, std::uint64_t address) {
  const auto [entry, is_new] = names_.try_emplace(std::pair(&file, address));
  if (is_new) entry->second = file.symbols.name_at(address).name;
  return entry->second;
}

void SlowCallWatch::judge_new_sites(Image& running) {
  running.mapped = std::make_unique<RawImage>(running.path);
  const RawImage& image = *running.mapped;
  const auto modules = files_.of(image);
  const Descriptor writable(open(running.path.c_str(), O_WRONLY | O_CLOEXEC));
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
    const auto at = static_cast<off_t>(image.offset_of(ref) + offsetof(raw::Site, watch));
    if (pwrite(writable.get(), &verdict, sizeof verdict, at) < 0 ||
        verdict != raw::Watch::watched) {
      return;
    }
    running.watched.push_back({ref, name});
    has_matched_ = true;
  };
  image.for_each<raw::Thread>(raw::BlockKind::thread, 0, [&](raw::Ref thread, const raw::Thread&) {
    image.for_each<raw::Site>(raw::BlockKind::sites, thread, judge);
  });
}

}  // namespace stint
