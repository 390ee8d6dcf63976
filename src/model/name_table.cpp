#include "model/name_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace stint {

std::size_t TextHash::operator()(std::string_view text) const {
  return XXH3_64bits(text.data(), text.size());
}

FunctionId NameTable::intern(std::string_view name) {
  const auto known = ids_.find(name);
  if (known != ids_.end()) return *known;
  Function& function = functions_.emplace_back();
  function.name = name;
  function.counted = counted_;
  return *ids_.insert(static_cast<FunctionId>(functions_.size() - 1)).first;
}

}  // namespace stint
