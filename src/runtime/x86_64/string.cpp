// The compiler and the standard headers call these. libc's versions use vector registers, which
// hooks must leave alone, so the runtime has its own that nothing outside it can see.
#include <cstddef>

asm(".hidden memcpy, memmove, memset, memcmp, memchr, strlen");

extern "C" void* memcpy(void* to, const void* from, std::size_t bytes) {
  void* cursor = to;
  asm volatile("rep movsb" : "+D"(cursor), "+S"(from), "+c"(bytes) : : "memory");
  return to;
}

extern "C" void* memmove(void* to, const void* from, std::size_t bytes) {
  if (to <= from) return memcpy(to, from, bytes);
  while (bytes-- > 0)
    static_cast<volatile char*>(to)[bytes] = static_cast<const char*>(from)[bytes];
  return to;
}

extern "C" void* memset(void* to, int value, std::size_t bytes) {
  void* cursor = to;
  asm volatile("rep stosb" : "+D"(cursor), "+c"(bytes) : "a"(value) : "memory");
  return to;
}

// It stops at the first difference, so it can compare code at the very end of a mapping.
extern "C" int memcmp(const void* a, const void* b, std::size_t bytes) {
  for (std::size_t index = 0; index < bytes; ++index) {
    const int difference =
        static_cast<const unsigned char*>(a)[index] - static_cast<const unsigned char*>(b)[index];
    if (difference != 0) return difference;
  }
  return 0;
}

extern "C" void* memchr(const void* text, int wanted, std::size_t bytes) {
  for (const auto* at = static_cast<const unsigned char*>(text); bytes-- > 0; ++at) {
    if (*at == static_cast<unsigned char>(wanted)) return const_cast<unsigned char*>(at);
  }
  return nullptr;
}

extern "C" std::size_t strlen(const char* text) {
  std::size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}
