/* Every MPI function under both its names. Each saves its arguments as a struct call_frame and calls the loader's
 * current handler. Fortran bindings call the PMPI_ names, which is why those are here too. */

#define SAVED_BYTES 56

    .text
    .set next_entry, 0

.macro entry_point symbol
    .globl \symbol
    .type \symbol, @function
    .p2align 4
\symbol:
    .cfi_startproc
    movl $next_entry, %r11d
    jmp enter_handler
    .cfi_endproc
    .size \symbol, . - \symbol
    .set next_entry, next_entry + 1
.endm

#define FUNCTION(name, ...) entry_point name; entry_point P##name;
#include "probe/mpi_functions.def"

    .type enter_handler, @function
    .p2align 4
enter_handler:
    .cfi_startproc
    subq $SAVED_BYTES, %rsp
    .cfi_adjust_cfa_offset SAVED_BYTES
    movq %rdi, 0(%rsp)
    movq %rsi, 8(%rsp)
    movq %rdx, 16(%rsp)
    movq %rcx, 24(%rsp)
    movq %r8, 32(%rsp)
    movq %r9, 40(%rsp)
    movl %r11d, %edi
    movq %rsp, %rsi
    call *current_handler(%rip)
    addq $SAVED_BYTES, %rsp
    .cfi_adjust_cfa_offset -SAVED_BYTES
    ret
    .cfi_endproc
    .size enter_handler, . - enter_handler

    .section .note.GNU-stack, "", @progbits
