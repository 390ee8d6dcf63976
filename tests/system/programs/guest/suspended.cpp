// A coroutine that is suspended inside a scope, in a program with no function hooks.
#include <stint.h>

#include <coroutine>

namespace {

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

[[gnu::noinline]] Task wait_once() {
  STINT_SCOPE("waiting");
  co_await std::suspend_always{};
}

}  // namespace

int main() {
  STINT_SCOPE("whole");
  const volatile auto address = wait_once().handle.address();
  std::coroutine_handle<>::from_address(address).resume();
  { STINT_SCOPE("unrelated"); }
  std::coroutine_handle<>::from_address(address).resume();
}
