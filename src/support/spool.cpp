#include "support/spool.h"

namespace stint {

void Spool::read(std::size_t lane, const std::function<void(std::string_view)>& receive) const {
  if (lane >= lanes_.size()) return;
  std::string bytes;
  for (const Block& block : lanes_[lane].spilled) {
    bytes.resize(block.size);
    file_.read(block.offset, bytes);
    receive(bytes);
  }
  receive(lanes_[lane].recent);
}

void Spool::spill() {
  for (Lane& lane : lanes_) {
    if (lane.recent.empty()) {
      lane.recent.shrink_to_fit();  // A busy lane keeps its room; an idle one gives it back.
      continue;
    }
    lane.spilled.push_back({file_.size(), lane.recent.size()});
    file_.append(lane.recent);
    lane.recent.clear();
  }
  held_ = 0;
}

}  // namespace stint
