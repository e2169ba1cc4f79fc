/* Unwinds the calling thread's stack. Safe in a signal handler. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "log/format.h"
#include "probe/call_frame.h"

struct stack {
    size_t depth;
    uintptr_t addresses[MAX_STACK_FRAMES]; /* innermost first, each inside its instruction */
    /* Where the first `slot_count` return addresses sit. A signal's frame has no such slot, and ends the
     * list. */
    size_t slot_count;
    const uintptr_t *slots[MAX_STACK_FRAMES];
};

/* The stack of an intercepted call, from its caller outwards. */
void stack_of_call(struct stack *stack, const struct call_frame *frame);

/* The stack that a signal interrupted. `context` is the handler's third argument. */
void stack_of_signal(struct stack *stack, void *context, size_t most_frames);

void stack_of_caller(struct stack *stack);

/* Where the function starts that holds an instruction; 0 if that is unknown. */
uintptr_t stack_function_at(uintptr_t instruction);
