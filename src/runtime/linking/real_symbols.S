/* The RealSymbol table of static.cpp. static.cmake defines WRAPPED as a list of names. */
        .macro row name, address
        .pushsection .rodata
1:      .asciz "\name"
        .popsection
        .quad 1b, \address
        .endm

        .section .data.rel.ro, "aw"
        .p2align 3
        .globl stint_real_symbols
stint_real_symbols:
        .irp name, WRAPPED
        row \name, __real_\name
        .endr
        row clock_gettime, clock_gettime
        .quad 0, 0

/* A C program has none. In C++, __cxa_end_catch brings it in. */
        .weak __real___cxa_begin_catch

        .section .note.GNU-stack, "", @progbits
