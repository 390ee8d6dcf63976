// Inline members of std::string that the library does not export have broken links with hooks.
#include <cstdio>
#include <string>

extern "C" void work(int number) {
  const std::string text = std::to_string(number);
  std::puts((text + text).c_str());
}
