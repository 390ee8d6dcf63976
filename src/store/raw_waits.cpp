#include "store/raw_waits.h"

#include <algorithm>

namespace stint {
namespace {

class WaitExplainer {
 public:
  WaitExplainer(const ImageContext& context, CodeFiles& files) : context_(context) {
    for (const ModuleFile& module : context.waits.modules) {
      files_.push_back(file_of(module, files));
    }
  }

  Portion portion_of(const ObservedWait& wait, const RawPath& path) const {
    // Users look for a wait in their own function, not in the depths of libc.
    auto innermost =
        std::ranges::find_if(wait.frames, [&](auto frame) { return has_hooks(frame); });
    const bool has_own_frame =
        innermost != wait.frames.end() ||
        (path.kind != raw::SiteKind::root && context_.image.header().has_function_hooks != 0);
    if (!has_own_frame) innermost = wait.frames.begin();

    Portion portion{{}, static_cast<double>(wait.weight), wait.looks, wait.kind};
    for (auto frame = wait.frames.end(); frame != innermost;) {
      --frame;
      CodeFile* file = files_[frame->module];
      if (file != nullptr && file->is_runtime_at(frame->address)) continue;
      const NamedFrame named = context_.names.function(file, frame->address);
      if (context_.profile.functions[named.function].name == "stint_tail_call_trampoline") continue;
      portion.frames.push_back(named);
    }
    return portion;
  }

 private:
  CodeFile* file_of(const ModuleFile& module, CodeFiles& files) const {
    if (module.path.empty()) return nullptr;
    // The runtime saw the file as it was loaded; since then it may have been deleted or replaced.
    for (const auto& [ref, known] : context_.modules) {
      if (!module.build_id.empty() && known->file.build_id == module.build_id) return known;
    }
    CodeFile& file = files.of(module);
    file.is_runtime |=
        std::filesystem::path(module.path).filename().string().starts_with("libstint_");
    return &file;
  }

  bool has_hooks(ObservedFrame frame) const {
    CodeFile* file = files_[frame.module];
    if (file == nullptr || !file->has_hooks) return false;
    const FunctionId function = context_.names.function(file, frame.address).function;
    return context_.profile.functions[function].counted;
  }

  const ImageContext& context_;
  std::vector<CodeFile*> files_;  // Beside the observed modules.
};

}  // namespace

void explain_waits(const ImageContext& context, CodeFiles& files, std::span<RawThread> threads) {
  absl::flat_hash_map<raw::Ref, RawPath*> blocked_paths;
  for (RawThread& thread : threads) {
    for (RawPath& path : thread.paths) {
      if (path.blocked > 0) blocked_paths[path.ref] = &path;
    }
  }
  const WaitExplainer explainer(context, files);
  absl::flat_hash_map<std::uint64_t, std::pair<RawPath*, std::size_t>> portions;  // By wait.
  for (const ObservedWait& wait : context.waits.waits) {
    const auto found = blocked_paths.find(wait.node);
    if (found == blocked_paths.end()) continue;
    RawPath& path = *found->second;
    portions[&wait - context.waits.waits.data()] = {&path, path.blocked_portions.size()};
    path.blocked_portions.push_back(explainer.portion_of(wait, path));
  }
  for (const ObservedLongWait& seen : context.waits.long_waits) {
    const auto found = portions.find(seen.wait);
    if (found == portions.end()) continue;
    found->second.first->long_waits.push_back({seen.from, seen.to, found->second.second});
  }
}

}  // namespace stint
