// libc starts threads of its own to deliver SIGEV_THREAD notifications. Such a thread inherits its
// creator's counters, and must meet a hook before it runs demoted code.
#include <aio.h>
#include <mqueue.h>
#include <netdb.h>

#include <csignal>
#include <ctime>

#include "runtime/next_symbol.h"
#include "runtime/patching.h"
#include "runtime/process.h"
#include "runtime/sampler.h"

namespace stint::runtime {
namespace {

void expect_notification(const sigevent* event) {
  if (!is_recording() || event == nullptr || event->sigev_notify != SIGEV_THREAD) return;
  if (Function* routine = code_at(address_of(event->sigev_notify_function)).function) {
    keep_entry_hooked(*routine);
  } else {
    keep_all_entries_hooked();
  }
}

template <typename Function, typename... Args>
int call_notifying(NextSymbol<Function>& function, const sigevent* event, Args... args) {
  expect_notification(event);
  const int result = function(args...);
  if (is_recording()) reclaim_sampling_signal();
  return result;
}

}  // namespace

STINT_EXPORT int timer_create(clockid_t clock, sigevent* event, timer_t* timer) noexcept {
  static NextSymbol<int(clockid_t, sigevent*, timer_t*)> next{"timer_create", "GLIBC_2.34"};
  return call_notifying(next, event, clock, event, timer);
}

STINT_EXPORT int mq_notify(mqd_t queue, const sigevent* event) noexcept {
  static NextSymbol<int(mqd_t, const sigevent*)> next{"mq_notify"};
  return call_notifying(next, event, queue, event);
}

STINT_EXPORT int getaddrinfo_a(int mode, gaicb* list[], int count, sigevent* event) {
  static NextSymbol<int(int, gaicb**, int, sigevent*)> next{"getaddrinfo_a"};
  return call_notifying(next, event, mode, list, count, event);
}

STINT_EXPORT int aio_read(aiocb* request) noexcept {
  static NextSymbol<int(aiocb*)> next{"aio_read"};
  return call_notifying(next, &request->aio_sigevent, request);
}

STINT_EXPORT int aio_write(aiocb* request) noexcept {
  static NextSymbol<int(aiocb*)> next{"aio_write"};
  return call_notifying(next, &request->aio_sigevent, request);
}

STINT_EXPORT int aio_fsync(int operation, aiocb* request) noexcept {
  static NextSymbol<int(int, aiocb*)> next{"aio_fsync"};
  return call_notifying(next, &request->aio_sigevent, operation, request);
}

STINT_EXPORT int lio_listio(int mode, aiocb* const list[], int count, sigevent* event) noexcept {
  static NextSymbol<int(int, aiocb* const*, int, sigevent*)> next{"lio_listio", "GLIBC_2.34"};
  for (int index = 0; index < count; ++index) {
    if (list[index] != nullptr) expect_notification(&list[index]->aio_sigevent);
  }
  return call_notifying(next, event, mode, list, count, event);
}

// On 64-bit systems these are the same functions.
asm(".irp name, aio_read, aio_write, aio_fsync, lio_listio\n"
    ".globl \\name\\()64\n"
    ".set \\name\\()64, \\name\n"
    ".endr");

}  // namespace stint::runtime
