// The replaceable operators new and delete. They go straight to the allocator's C functions, so
// that no new_handler runs, and no exception is thrown, while the recorder is at work. Where the
// program has operators of its own, these only pass the call on.
#include <algorithm>
#include <new>

#include "runtime/heap/recorder.h"

namespace stint::runtime {
namespace {

using raw::HeapCode;

// The operator that one of ours hides. Each instance serves one signature, under two names.
template <typename Result, typename... Arguments>
[[gnu::noinline]] Result call_hidden(HeapCode code, const char* name, Address caller,
                                     Arguments... arguments) {
  static std::atomic<void*> found[2];
  std::atomic<void*>& function = found[static_cast<unsigned>(code) % 2];
  // Beside malloc it is needed only on failure, and may be in a plugin's library that comes and
  // goes.
  if (function == nullptr || allocator.new_is_malloc) function = hidden_symbol(name, caller);
  return reinterpret_cast<Result (*)(Arguments...)>(function.load())(arguments...);
}

[[gnu::always_inline]] inline bool is_new_ours() {
  if (allocator.new_is_malloc) [[likely]] {
    return true;
  }
  find_allocator();
  return allocator.new_is_malloc;
}

std::size_t alignment_in() { return 0; }
std::size_t alignment_in(const std::nothrow_t* /*tag*/) { return 0; }
std::size_t alignment_in(std::align_val_t alignment, const std::nothrow_t* /*tag*/ = nullptr) {
  return std::max(static_cast<std::size_t>(alignment), sizeof(void*));
}

[[gnu::always_inline]] inline void* allocate_for_new(std::size_t size, std::size_t alignment) {
  size = std::max<std::size_t>(size, 1);
  if (alignment == 0) return allocator.malloc(size);
  void* block = nullptr;
  allocator.posix_memalign(&block, alignment, size);
  return block;
}

// Logs only success.
[[gnu::always_inline]] inline void* try_new(HeapCode code, unwind::Registers caller,
                                            std::size_t size, std::size_t alignment) {
  HeapCall call(code, caller);
  if (!call.is_recorded()) [[unlikely]] {
    return allocate_for_new(size, alignment);
  }
  return call.allocate({size, alignment}, false, [=] { return allocate_for_new(size, alignment); });
}

void log_new(HeapCode code, unwind::Registers caller, void* block, std::size_t size,
             std::size_t alignment) {
  HeapCall call(code, caller);
  if (call.is_recorded()) call.log_allocation(block, {size, alignment});
}

// A nothrow operator must catch what the handler throws, which only the hidden one can. That of the
// standard library comes back to our throwing operator, which then logs the call.
template <typename... Rest>
[[gnu::noinline]] void* fail_new(HeapCode code, const char* name, unwind::Registers caller,
                                 std::size_t size, Rest... rest) {
  const std::size_t alignment = alignment_in(rest...);
  const std::uint64_t failures = ++heap_caller.failures_of_new;
  if constexpr ((std::is_pointer_v<Rest> || ...)) {
    void* block = call_hidden<void*>(code, name, caller.pc, size, rest...);
    if (heap_caller.failures_of_new == failures) log_new(code, caller, block, size, alignment);
    return block;
  }
  const auto find = [&](const char* symbol) { return hidden_symbol(symbol, caller.pc); };
  const auto get_handler = reinterpret_cast<std::new_handler (*)()>(find("_ZSt15get_new_handlerv"));
  while (const std::new_handler handler = get_handler != nullptr ? get_handler() : nullptr) {
    handler();
    if (void* block = try_new(code, caller, size, alignment)) return block;
  }
  log_new(code, caller, nullptr, size, alignment);
  if (void* throw_bad_alloc = find("_ZSt17__throw_bad_allocv")) {
    reinterpret_cast<void (*)()>(throw_bad_alloc)();
  }
  return call_hidden<void*>(code, name, caller.pc, size, rest...);
}

// A reference among `rest` is passed as the pointer that it is.
template <typename... Rest>
[[gnu::always_inline]] inline void* record_new(HeapCode code, const char* name, std::size_t size,
                                               Rest... rest) {
  const unwind::Registers caller = caller_registers();
  if (!is_new_ours()) return call_hidden<void*>(code, name, caller.pc, size, rest...);
  void* block = try_new(code, caller, size, alignment_in(rest...));
  return block != nullptr ? block : fail_new(code, name, caller, size, rest...);
}

template <typename... Rest>
[[gnu::always_inline]] inline void record_delete(HeapCode code, const char* name, void* block,
                                                 Rest... rest) {
  if (is_new_ours()) {
    record_release(code, block);
  } else {
    call_hidden<void>(code, name, caller_registers().pc, block, rest...);
  }
}

}  // namespace
}  // namespace stint::runtime

// Defines an operator for single objects and for arrays. `suffix` ends their mangled names.
// NOLINTBEGIN(bugprone-macro-parentheses): they expand to definitions.
#define STINT_NEW(suffix, parameters, ...)                                                      \
  [[gnu::visibility("default")]] void* operator new parameters {                                \
    return stint::runtime::record_new(stint::raw::HeapCode::operator_new, "_Znwm" suffix,       \
                                      __VA_ARGS__);                                             \
  }                                                                                             \
  [[gnu::visibility("default")]] void* operator new[] parameters {                              \
    return stint::runtime::record_new(stint::raw::HeapCode::operator_new_array, "_Znam" suffix, \
                                      __VA_ARGS__);                                             \
  }
#define STINT_DELETE(suffix, parameters, ...)                                                   \
  [[gnu::visibility("default")]] void operator delete parameters noexcept {                     \
    stint::runtime::record_delete(stint::raw::HeapCode::operator_delete, "_ZdlPv" suffix,       \
                                  __VA_ARGS__);                                                 \
  }                                                                                             \
  [[gnu::visibility("default")]] void operator delete[] parameters noexcept {                   \
    stint::runtime::record_delete(stint::raw::HeapCode::operator_delete_array, "_ZdaPv" suffix, \
                                  __VA_ARGS__);                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

STINT_NEW("", (std::size_t size), size)
STINT_NEW("RKSt9nothrow_t", (std::size_t size, const std::nothrow_t& tag) noexcept, size, &tag)
STINT_NEW("St11align_val_t", (std::size_t size, std::align_val_t alignment), size, alignment)
STINT_NEW("St11align_val_tRKSt9nothrow_t",
          (std::size_t size, std::align_val_t alignment, const std::nothrow_t& tag) noexcept, size,
          alignment, &tag)

STINT_DELETE("", (void* block), block)
STINT_DELETE("m", (void* block, std::size_t size), block, size)
STINT_DELETE("RKSt9nothrow_t", (void* block, const std::nothrow_t& tag), block, &tag)
STINT_DELETE("St11align_val_t", (void* block, std::align_val_t alignment), block, alignment)
STINT_DELETE("mSt11align_val_t", (void* block, std::size_t size, std::align_val_t alignment), block,
             size, alignment)
STINT_DELETE("St11align_val_tRKSt9nothrow_t",
             (void* block, std::align_val_t alignment, const std::nothrow_t& tag), block, alignment,
             &tag)
