#include <stint.h>

#include <coroutine>
#include <thread>

#include "probe.h"

static std::coroutine_handle<> suspended;

// NOLINTBEGIN(readability-identifier-naming): the language chooses these names.
struct Task {
  struct promise_type {
    Task get_return_object() {
      suspended = std::coroutine_handle<promise_type>::from_promise(*this);
      return {};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
// NOLINTEND(readability-identifier-naming)

Task task() {
  STINT_BEGIN("across");
  spin(10);
  co_await std::suspend_always{};
  STINT_END();
}

KEEP void unrelated() { spin(40); }

KEEP void worker() {
  STINT_BEGIN("resumer");
  suspended.resume();
  spin(30);
  STINT_END();
}

int main() {
  task();
  suspended.resume();
  unrelated();
  std::thread(worker).join();
}
