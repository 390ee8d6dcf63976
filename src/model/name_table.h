#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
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

  FunctionId intern(std::string_view name);

 private:
  struct Hash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    std::size_t operator()(std::string_view name) const;
  };

  std::vector<Function>& functions_;
  bool counted_;
  absl::flat_hash_map<std::string, FunctionId, Hash, std::equal_to<>> ids_;
};

}  // namespace stint
