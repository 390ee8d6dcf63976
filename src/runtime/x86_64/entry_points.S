/* The parts of the hooks that C++ cannot express. */
#include <sys/syscall.h>

#include "format/thread_block.h"

#define FUNCTION(name) .globl name; .hidden name; .type name, @function; .p2align 4; name:
#define END(name) .size name, . - name

        .text

/* Jumped to in place of a function's `ret`. A demoted function's returns keep coming here while a
 * timed call of it is open, so those leave at once. */
.macro return_hook name, handler
FUNCTION(\name)
        .cfi_startproc
        cmp %gs:STINT_GS_FENCE, %rsp
        jae \handler
        cmp %gs:STINT_GS_STACK_LOW, %rsp
        jb \handler
        ret
        .cfi_endproc
END(\name)
.endm
return_hook stint_return_hook, stint_on_return
return_hook stint_logged_return_hook, stint_on_logged_return

FUNCTION(stint_idle_hook)
        .cfi_startproc
        ret
        .cfi_endproc
END(stint_idle_hook)

/* Called just before a tail jump, with every register live, and the flags too as the jump may be
 * conditional. If stint_on_tail_call names a trampoline, this continues there on a deeper stack;
 * see stub/trampoline.S. */
FUNCTION(stint_tail_call_hook)
        .cfi_startproc
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
        push %rax
        lahf
        seto %al
        push %rax
        push %rcx
        push %rsi
        push %rdi
        sub $16, %rsp                   /* struct Diversion {trampoline, argument_bytes} */
        mov %rsp, %rdi
        mov %rbp, %rsi
        call stint_on_tail_call
        mov (%rsp), %rax
        test %rax, %rax
        jz 1f

        /* The copy lies a multiple of 64 bytes lower, as vector arguments need their alignment. */
        mov 8(%rsp), %rcx
        lea 24(%rbp), %rsi
        lea 128+63(%rcx), %rdi
        and $-64, %rdi
        neg %rdi
        add %rsi, %rdi
        mov %rdi, %rsp
        push %rax
        rep movsb
        jmp 2f

1:      add $16, %rsp
        pop %rdi
        pop %rsi
        pop %rcx
        pop %rax
        add $0x7f, %al
        sahf
        pop %rax
        .cfi_remember_state
        pop %rbp
        .cfi_def_cfa %rsp, 8
        .cfi_restore %rbp
        ret
        .cfi_restore_state

2:      mov -40(%rbp), %rdi
        mov -32(%rbp), %rsi
        mov -24(%rbp), %rcx
        mov -16(%rbp), %rax
        add $0x7f, %al
        sahf
        mov -8(%rbp), %rax
        ret                             /* A jump would unbalance the return predictor. */
        .cfi_endproc
END(stint_tail_call_hook)

/* The child runs on this very stack, so the return address waits in a register. */
        .globl vfork
        .type vfork, @function
vfork:
        .cfi_startproc
        pop %rsi
        .cfi_adjust_cfa_offset -8
        .cfi_register %rip, %rsi
        mov $SYS_vfork, %eax
        syscall
        push %rsi
        .cfi_adjust_cfa_offset 8
        .cfi_offset %rip, -8
        mov %rax, %rdi
        test %rax, %rax
        jnz stint_after_vfork
        ret
        .cfi_endproc
END(vfork)

/* An empty function with both sleds patched, for calibration. */
FUNCTION(stint_empty_function)
        .cfi_startproc
        call *%gs:STINT_GS_ENTRY_HOOK
        jmp *%gs:STINT_GS_RETURN_HOOK
        .cfi_endproc
END(stint_empty_function)

/* Unwinders know a signal frame by these exact bytes, and by having no table entry before them. */
        nop
FUNCTION(stint_signal_return)
        movq $SYS_rt_sigreturn, %rax
        syscall
END(stint_signal_return)

        .section .note.GNU-stack, "", @progbits
