/* Runs a function on a stack that is never closed and never too small, with all signals blocked. */
#pragma once

#include <signal.h>
#include <ucontext.h>

enum {
    SIDE_STACK_BYTES = 128 * 1024
};

struct side_stack {
    ucontext_t caller;
    ucontext_t callee;
    char bytes[SIDE_STACK_BYTES];
};

static inline void side_stack_run(struct side_stack *stack, void (*function)(void))
{
    getcontext(&stack->callee);
    sigfillset(&stack->callee.uc_sigmask);
    stack->callee.uc_stack = (stack_t){.ss_sp = stack->bytes, .ss_size = sizeof stack->bytes};
    stack->callee.uc_link = &stack->caller;
    makecontext(&stack->callee, function, 0);
    swapcontext(&stack->caller, &stack->callee);
}
