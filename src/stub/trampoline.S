/* Makes a tail jump as an ordinary call, so that the runtime sees it return. It lives in each
 * module because dlopen and dlsym act on behalf of the module that they return to.
 *
 * The tail-call hook arrives here with the jump's registers, a copy of any stack arguments at
 * %rsp, and this at %rbp:
 *
 *   16(%rbp)  the return address of the function that jumps
 *    8(%rbp)  the address of its jump instruction
 *    0(%rbp)  its caller's %rbp */
#include "format/thread_block.h"

        .text
        .globl stint_tail_call_trampoline
        .hidden stint_tail_call_trampoline
        .type stint_tail_call_trampoline, @function
stint_tail_call_trampoline:
        .cfi_startproc
        .cfi_def_cfa %rbp, 24
        .cfi_offset %rbp, -24
        notrack call *8(%rbp)
        leave
        .cfi_def_cfa %rsp, 16
        .cfi_restore %rbp
        lea 8(%rsp), %rsp
        .cfi_def_cfa_offset 8
        jmp *%gs:STINT_GS_RETURN_HOOK
        .cfi_endproc
        .size stint_tail_call_trampoline, . - stint_tail_call_trampoline

        .section .note.GNU-stack, "", @progbits
