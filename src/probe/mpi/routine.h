/* The short way through a call that repeats its shape's last one word for word, in a process with one calling
 * thread. All that depends on its arguments alone has been decided then, so it is only written down. */
#pragma once

#include "probe/mpi/thread.h"

/* Lets the next such call take the short way. The call has been entered, and its arguments are as they came.
 */
void routine_learn(struct call *call, enum routine_kind kind) __attribute__((noinline));

static inline bool routine_has_words(const struct routine *routine, const struct call_frame *frame)
{
    uintptr_t difference = 0;
    size_t word = 0;
    if (routine->word_count >= REGISTER_ARGUMENTS) {
#pragma GCC unroll 6
        for (; word < REGISTER_ARGUMENTS; word++)
            difference |= frame->words[word] ^ routine->words[word];
        word = WORD_FIRST_ON_STACK;
    }
    for (; word < routine->word_count; word++)
        difference |= frame->words[word] ^ routine->words[word];
    return difference == 0;
}

/* The memo of the expected shape if the call repeats it, or NULL. */
static inline const struct memo *routine_find(struct recorder *recorder, unsigned entry,
                                              const struct call_frame *frame)
{
    struct shape *shape = shape_expected(&recorder->sites);
    if (!shape)
        return NULL;
    const struct memo *memo = &((struct mpi_thread *)recorder->model_state)->memos[shape->id];
    if (memo->routine.entry != entry ||
        memo->routine.epoch != atomic_load_explicit(&handles_epoch, memory_order_relaxed) ||
        !routine_has_words(&memo->routine, frame) || !site_has_stack(&shape->site, frame))
        return NULL;
    return memo;
}
