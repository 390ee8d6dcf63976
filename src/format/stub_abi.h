// What `stint cc` leaves in a program, and the runtime relies on. Programs outlive the stint that
// built them, so this only ever grows.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stint::abi {

// Names the session folder. The runtime records only when it is set.
inline constexpr const char* kSessionVariable = "STINT_SESSION";
// Either asks a program to record itself.
inline constexpr const char* kOutputVariable = "STINT_OUTPUT";
inline constexpr const char* kReportVariable = "STINT_REPORT";

#if defined(__x86_64__)
inline constexpr bool kHasSleds = true;
#else
inline constexpr bool kHasSleds = false;
#endif

// A sled is a gap in the code that does nothing until the runtime patches it. The values and
// shapes are those of clang's XRay.
enum class SledKind : std::uint8_t {
  entry = 0,      // 11 bytes, before the prologue.
  ret = 1,        // The `ret` itself, and at least 7 spare bytes.
  tail_call = 2,  // At least 8 bytes, before the jump.
};

// In both tables a function's rows are adjacent, its entry first, and offsets count from the row.
struct SledRow {
  std::int32_t offset;
  SledKind kind;
};
struct XrayRow {
  std::int64_t offset;
  std::int64_t function_offset;
  SledKind kind;
  std::uint8_t unused[15];
};
static_assert(sizeof(SledRow) == 8 && sizeof(XrayRow) == 32);

// The stub of each executable and shared library describes it to the runtime.
struct StubModule {
  std::size_t size;  // Of this struct, as the stub knew it.
  const SledRow* sleds_begin;
  const SledRow* sleds_end;
  const XrayRow* xray_begin;
  const XrayRow* xray_end;
  void (*tail_call_trampoline)();
  void* calls;  // The module's `struct stint_calls_`, to be filled in.
  std::size_t calls_size;
};

// An ELF note holds the distance from itself to the StubModule, as 32 bits. Through it the runtime
// finds a module before any of its code has run.
#define STINT_NOTE_OWNER "stint"
#define STINT_NOTE_TYPE 0x7374

// Exported by the runtime, and called first and last in each module's life.
using ModuleCallback = void(const StubModule*);
inline constexpr const char* kAttachSymbol = "stint_attach_module";
inline constexpr const char* kDetachSymbol = "stint_detach_module";

// Exported by the runtime, for stubs to refer to weakly.
#define STINT_RUNTIME_MARKER stint_is_loaded

// `stint cc` overwrites this marker with its own path in the object that it links into programs.
#define STINT_TOOL_PATH_MARKER "@path of the stint command@"
inline constexpr std::size_t kToolPathBytes = 4096;

}  // namespace stint::abi
