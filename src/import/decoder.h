#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace stint {

// Turns one encoding into the bytes it stands for.
class Decoder {
 public:
  struct Step {
    std::size_t consumed = 0;
    std::size_t produced = 0;
    bool complete = false;        // The input could end here.
    const char* error = nullptr;  // Nothing more can be decoded.
  };

  virtual ~Decoder() = default;
  virtual std::string_view name() const = 0;
  virtual Step decode(std::string_view input, std::span<char> output) = 0;
};

// The decoder that the first bytes of a file call for: gzip, zstd or UTF-16. Null for plain bytes.
std::unique_ptr<Decoder> decoder_for(std::string_view start);

}  // namespace stint
