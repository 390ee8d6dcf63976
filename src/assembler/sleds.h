#pragma once

#include <string>
#include <string_view>

namespace stint {

// Whether gcc compiled this x86-64 assembly with function hooks.
bool has_hook_calls(std::string_view assembly);

// Replaces gcc's calls to __fentry__ and __return__ with the sleds of format/stub_abi.h, and lists
// them in the section stint_sleds. Line numbers do not change.
std::string insert_sleds(std::string_view assembly);

}  // namespace stint
