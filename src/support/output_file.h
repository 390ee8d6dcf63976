#pragma once

#include <fmt/format.h>

#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "support/descriptor.h"

namespace stint {

// Buffered output that replaces its target only on commit(), so that a failure neither leaves
// half a file nor destroys an earlier one. Devices and pipes are written in place.
class OutputFile {
 public:
  // An empty path or "-" is standard output. Throws at once if the path cannot be written.
  explicit OutputFile(std::string path);
  static OutputFile standard_error();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes) {
    buffer_.append(bytes);
    flush_if_full();
  }

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
    flush_if_full();
  }

  void commit();

  int descriptor() const { return file_.get(); }

 private:
  static constexpr std::size_t kBufferBytes = std::size_t{256} * 1024;

  OutputFile(std::string name, Descriptor file) : path_(std::move(name)), file_(std::move(file)) {}

  void flush_if_full() {
    if (buffer_.size() >= kBufferBytes) flush();
  }
  void flush();

  std::string path_;
  std::string temporary_;  // Empty when writing in place, and after commit().
  Descriptor file_;
  fmt::memory_buffer buffer_;
};

}  // namespace stint
