#include "import/chrome_samples.h"

#include <fmt/format.h>

#include "model/name_table.h"
#include "model/path_index.h"

namespace stint {

void ChromeSamples::add_frame(std::string_view id, std::string_view name, std::string_view parent) {
  frames_[std::string(id)] = {std::string(name), std::string(parent)};
}

void ChromeSamples::add_sample(std::size_t lane, std::string_view frame, std::uint32_t weight) {
  weights_[lane][std::string(frame)] += weight;
  ++count_;
}

std::map<std::size_t, std::vector<Node>> ChromeSamples::build(Profile& profile) const {
  NameTable names(profile.functions, false);
  std::map<std::size_t, std::vector<Node>> trees;
  for (const auto& [lane, weights] : weights_) {
    std::vector<Node>& nodes = trees[lane];
    PathIndex index;
    absl::flat_hash_map<const Frame*, NodeId> placed;
    for (const auto& [id, weight] : weights) {
      // Climbs to a frame that has its node. A frame met twice is a loop, and ends the climb too.
      std::vector<const Frame*> climbed;
      NodeId node = kNoParent;
      for (auto at = frames_.find(id); at != frames_.end(); at = frames_.find(at->second.parent)) {
        const auto [entry, added] = placed.try_emplace(&at->second, kNoParent);
        node = entry->second;
        if (!added) break;
        climbed.push_back(&at->second);
      }
      for (; !climbed.empty(); climbed.pop_back()) {
        node = index.child(nodes, node, names.intern(climbed.back()->name));
        placed[climbed.back()] = node;
      }
      if (node == kNoParent) {
        add_warning(profile.warnings, "unknown_frame", 1,
                    fmt::format("samples name the frame '{}', which stackFrames lacks", id));
        node = index.child(nodes, node, names.intern("[unknown]"));
      }
      nodes[node].estimated = nodes[node].self += weight;
      nodes[node].samples += static_cast<std::uint64_t>(weight);
    }
  }
  return trees;
}

}  // namespace stint
