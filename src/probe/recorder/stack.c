#include "probe/recorder/stack.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>

/* Bounds the walk over frames that are left out. */
enum {
    MAX_STEPS = 4 * MAX_STACK_FRAMES
};

static void unwind(struct stack *stack, unw_cursor_t *cursor, uintptr_t above, size_t most_frames)
{
    stack->depth = 0;
    stack->slot_count = 0;
    for (size_t step = 0; step < MAX_STEPS; step++) {
        unw_word_t address = 0;
        unw_word_t stack_pointer = 0;
        unw_get_reg(cursor, UNW_REG_IP, &address);
        unw_get_reg(cursor, UNW_REG_SP, &stack_pointer);
        if (stack->depth > 0 || stack_pointer > above) {
            bool interrupted = step == 0 || unw_is_signal_frame(cursor) > 0;
            const uintptr_t *slot = (const uintptr_t *)stack_pointer - 1;
            if (stack->slot_count == stack->depth && !interrupted && *slot == address)
                stack->slots[stack->slot_count++] = slot;
            stack->addresses[stack->depth++] = interrupted ? address : address - 1;
        }
        if (stack->depth == most_frames || unw_step(cursor) <= 0)
            return;
    }
}

static void unwind_from_here(struct stack *stack, uintptr_t above)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    unwind(stack, &cursor, above, MAX_STACK_FRAMES);
}

void stack_of_call(struct stack *stack, const struct call_frame *frame)
{
    const uintptr_t *return_slot = &frame->words[WORD_RETURN_ADDRESS];
    unwind_from_here(stack, (uintptr_t)return_slot);
    if (stack->slot_count == 0 || stack->slots[0] != return_slot)
        *stack = (struct stack){1, {*return_slot - 1}, 1, {return_slot}};
}

void stack_of_signal(struct stack *stack, void *context, size_t most_frames)
{
    unw_cursor_t cursor;
    unw_init_local2(&cursor, context, UNW_INIT_SIGNAL_FRAME);
    unwind(stack, &cursor, 0, most_frames);
}

void stack_of_caller(struct stack *stack)
{
    unwind_from_here(stack, 0);
}

uintptr_t stack_function_at(uintptr_t instruction)
{
    unw_proc_info_t function;
    return unw_get_proc_info_by_ip(unw_local_addr_space, instruction, &function, NULL) == 0
               ? function.start_ip
               : 0;
}
