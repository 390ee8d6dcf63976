/* The parts of the runtime that C++ cannot express. */
#include <sys/syscall.h>

#define VFORK_FLAGS 0x4111 /* CLONE_VM | CLONE_VFORK | SIGCHLD */

        .text

/* The child runs on this very stack, so nothing may be kept there. */
        .globl vfork
        .type vfork, %function
vfork:
        .cfi_startproc
        hint #34                        /* bti c */
        mov x0, #VFORK_FLAGS
        mov x1, sp
        mov x8, #SYS_clone
        svc #0
        cbz x0, 1f
        b stint_after_vfork
1:      ret
        .cfi_endproc
        .size vfork, . - vfork

/* Unwinders know a signal frame by these exact instructions, and by having no table entry. */
        nop
        .globl stint_signal_return
        .hidden stint_signal_return
        .type stint_signal_return, %function
stint_signal_return:
        mov x8, #SYS_rt_sigreturn
        svc #0
        .size stint_signal_return, . - stint_signal_return

        .section .note.GNU-stack, "", %progbits
