#include "record/waiting/blocked_call.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdlib>
#include <string>

namespace stint {
namespace {

// clang-format off
constexpr long kIoCalls[] = {
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2, SYS_write, SYS_writev,
    SYS_pwrite64, SYS_pwritev, SYS_pwritev2, SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg, SYS_sendto,
    SYS_sendmsg, SYS_sendmmsg, SYS_accept, SYS_accept4, SYS_connect, SYS_epoll_pwait,
    SYS_epoll_pwait2, SYS_io_getevents, SYS_io_pgetevents, SYS_io_submit, SYS_io_uring_enter,
    SYS_sendfile, SYS_splice, SYS_tee, SYS_vmsplice, SYS_copy_file_range, SYS_fsync, SYS_fdatasync,
    SYS_sync, SYS_syncfs, SYS_sync_file_range, SYS_msync, SYS_readahead, SYS_openat, SYS_openat2,
    SYS_close, SYS_ioctl, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2,
    SYS_getdents64, SYS_readlinkat, SYS_mkdirat, SYS_renameat, SYS_renameat2, SYS_unlinkat,
    SYS_truncate, SYS_ftruncate, SYS_fallocate, SYS_msgrcv, SYS_msgsnd, SYS_mq_timedreceive,
    SYS_mq_timedsend,
#if defined(__x86_64__)  // Newer processors have only the forms above.
    SYS_epoll_wait, SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir,
    SYS_rmdir, SYS_rename, SYS_unlink,
#endif
};
// clang-format on

}  // namespace

std::optional<BlockedCall> parse_blocked_call(std::string_view text) {
  const std::string line(text);
  char* next = nullptr;
  BlockedCall call;
  call.number = std::strtol(line.c_str(), &next, 10);
  const auto address = [&] { return std::strtoull(next, &next, 16); };
  if (call.number >= 0) {
    for (std::uint64_t& argument : call.arguments) argument = address();
  }
  call.sp = address();
  call.pc = address();
  return call.pc != 0 ? std::optional(call) : std::nullopt;
}

WaitKind wait_kind(const BlockedCall& call) {
  const auto int_argument = [&](int index) { return static_cast<int>(call.arguments[index]); };
  switch (call.number) {
    case SYS_futex:
    case SYS_futex_waitv:
    case SYS_flock:
    case SYS_semop:
    case SYS_semtimedop:
      return WaitKind::lock;
    case SYS_fcntl:
      return int_argument(1) == F_SETLKW || int_argument(1) == F_OFD_SETLKW ? WaitKind::lock
                                                                            : WaitKind::io;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
#if defined(__x86_64__)
    case SYS_pause:
#endif
      return WaitKind::sleep;
#if defined(__x86_64__)
    case SYS_poll:
#endif
    case SYS_ppoll:
      return int_argument(1) == 0 ? WaitKind::sleep : WaitKind::io;
#if defined(__x86_64__)
    case SYS_select:
#endif
    case SYS_pselect6:
      return int_argument(0) == 0 ? WaitKind::sleep : WaitKind::io;
    default:
      return std::ranges::count(kIoCalls, call.number) != 0 ? WaitKind::io : WaitKind::other;
  }
}

}  // namespace stint
