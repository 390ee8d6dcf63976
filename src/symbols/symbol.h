#pragma once

#include <cstdint>
#include <string>

namespace stint {

struct Symbol {
  enum class Part : std::uint8_t { whole, split, cold };  // `split` is gcc's .part.

  // Demangled, without clone suffixes. "module+0xOFFSET" if there is none.
  std::string name;
  std::uint64_t start = 0;
  // Within a module, equal for a function and its clones, and different for namesakes.
  std::string identity;
  Part part = Part::whole;
  std::string file;  // Where it is defined; empty if unknown.
  std::uint32_t line = 0;
  bool named = true;  // False if `name` is only a module and an offset.
};

}  // namespace stint
