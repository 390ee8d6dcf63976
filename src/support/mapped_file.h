#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace stint {

// A regular file, mapped read-only. Later writes by other processes show through.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path, std::size_t most_bytes = SIZE_MAX);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }
  // Stops counting a part that has been read as this process's memory. It can still be read again.
  void release(std::string_view part) const;

 private:
  std::string_view bytes_;
};

}  // namespace stint
