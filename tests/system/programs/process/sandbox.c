/* Installs the seccomp filter that argv[1] names, and carries on working. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "probe.h"

#define LOAD_NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define ON(call, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), RETURN(action)

static struct sock_filter only_output[] = {LOAD_NUMBER, ON(SYS_write, SECCOMP_RET_ALLOW),
                                           ON(SYS_exit_group, SECCOMP_RET_ALLOW),
                                           RETURN(SECCOMP_RET_KILL_PROCESS)};
static struct sock_filter no_patching[] = {LOAD_NUMBER, ON(SYS_mprotect, SECCOMP_RET_ERRNO | EPERM),
                                           ON(SYS_ptrace, SECCOMP_RET_KILL_PROCESS),
                                           RETURN(SECCOMP_RET_ALLOW)};

KEEP void before(void) { EFFECT(); }
KEEP void tiny(void) { EFFECT(); }

int main(int argc, char** argv) {
  before();
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (MODE("hostile"))
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &(struct sock_fprog){6, only_output});
  if (MODE("mild"))
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){6, no_patching});
  const int calls = (MODE("mild") ? 10 : 100) * HOT_CALLS;
  for (int call = 0; call < calls; ++call) tiny();
  return write(STDOUT_FILENO, "done\n", 5) != 5;
}
