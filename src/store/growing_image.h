#pragma once

#include <cstddef>
#include <string>

#include "format/raw.h"

namespace stint {

// Reads a field that another process may be writing.
template <typename Field>
Field current_value(const Field& shared) {
  Field value;
  __atomic_load(&shared, &value, __ATOMIC_ACQUIRE);
  return value;
}

// The raw file of a running program, mapped as far as it is in use.
class GrowingImage {
 public:
  GrowingImage(const std::string& path, bool is_writable);
  GrowingImage(const GrowingImage&) = delete;
  GrowingImage& operator=(const GrowingImage&) = delete;
  ~GrowingImage();

  // Null unless it lies wholly in the part that is in use. It moves with the next call.
  template <typename Record>
  Record* at(std::uint64_t offset) {
    const bool is_there = offset % alignof(Record) == 0 && offset < file_bytes_ &&
                          (offset + sizeof(Record) <= used_bytes_ || grow(offset + sizeof(Record)));
    return is_there ? reinterpret_cast<Record*>(bytes_ + offset) : nullptr;
  }

 private:
  bool grow(std::size_t wanted);

  char* bytes_ = nullptr;
  std::size_t mapped_bytes_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t file_bytes_ = 0;
};

}  // namespace stint
