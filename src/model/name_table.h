#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/function.h"

namespace stint {

struct TextHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
  std::size_t operator()(std::string_view text) const;
};

// Takes a std::string_view as its key, which Abseil's own hash does not in every build.
template <typename Value>
using TextMap = absl::flat_hash_map<std::string, Value, TextHash, std::equal_to<>>;

// Numbers the functions of an input that knows them by name alone.
class NameTable {
 public:
  NameTable(std::vector<Function>& functions, bool counted)
      : functions_(functions), counted_(counted), ids_(0, ByName{&functions}, ByName{&functions}) {}

  FunctionId intern(std::string_view name);

 private:
  // Hashes and compares ids by their functions' own names, so that the cache holds one copy of
  // each.
  struct ByName {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    const std::vector<Function>* functions;

    std::string_view name(FunctionId id) const { return (*functions)[id].name; }
    static std::string_view name(std::string_view text) { return text; }
    std::size_t operator()(const auto& key) const { return TextHash()(name(key)); }
    bool operator()(const auto& a, const auto& b) const { return name(a) == name(b); }
  };

  std::vector<Function>& functions_;
  bool counted_;
  absl::flat_hash_set<FunctionId, ByName, ByName> ids_;
};

}  // namespace stint
