#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "model/function.h"

namespace stint {

// Numbers the functions of an input that knows them by name alone.
class NameTable {
 public:
  NameTable(std::vector<Function>& functions, bool counted)
      : functions_(functions), counted_(counted) {}

  FunctionId intern(std::string_view name) {
    const auto known = ids_.find(absl::string_view(name.data(), name.size()));
    if (known != ids_.end()) return known->second;
    Function& function = functions_.emplace_back();
    function.name = name;
    function.counted = counted_;
    return ids_[function.name] = static_cast<FunctionId>(functions_.size() - 1);
  }

 private:
  std::vector<Function>& functions_;
  bool counted_;
  absl::flat_hash_map<std::string, FunctionId> ids_;
};

}  // namespace stint
