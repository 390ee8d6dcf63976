#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace stint {

// Where a chain of links ends, though nothing be there yet, or its first link to a descriptor.
std::filesystem::path end_of_links(std::filesystem::path path);

// Which of this process's descriptors the path stands for, as "-", /dev/stdout and /dev/fd/3 do.
std::optional<int> descriptor_named(const std::string& path);

// Whether both lead to one ordinary file, which need not exist yet.
bool would_replace(const std::string& output, const std::string& other);

}  // namespace stint
