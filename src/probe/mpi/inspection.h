/* Runs the probe's checks around the library's part of a call.
 *
 * A loop repeats its calls, so what was found of a shape's last call is kept in a memo. While no handle has
 * been freed and the buffers are the same, the arguments are not looked at again. */
#pragma once

#include "probe/mpi/checks/arguments.h"
#include "probe/mpi/checks/pending.h"
#include "probe/mpi/lifetimes.h"
#include "probe/mpi/routine.h"

/* Returns the call's buffers. */
const struct buffer_list *inspect_afresh(struct call *call, struct memo *memo) __attribute__((noinline));

static inline bool call_has_its_pointers(const struct call *call)
{
    bool has_all = true;
    for (size_t i = 0; i < call->function->pointer_count; i++)
        has_all &= call->frame->words[call->function->pointer_words[i]] != 0;
    return has_all;
}

static inline bool memo_holds(const struct memo *memo, const struct call *call)
{
    const struct mpi_function *function = call->function;
    const uintptr_t *words = call->frame->words;
    bool holds = memo->epoch == atomic_load_explicit(&handles_epoch, memory_order_relaxed);
    for (size_t i = 0; i < function->buffer_count; i++)
        holds &= words[function->buffer_words[i]] == memo->buffer_arguments[i];
    return holds && call_has_its_pointers(call);
}

/* Whether all that a repeat of the call would need is its entry, its return and its request. */
static inline bool call_is_routine(const struct call *call)
{
    return call->function->is_routine && !call_has_wildcard(call);
}

/* Follows the call's entry. The list is empty if an argument is invalid, and lasts until the call's end. */
static inline const struct buffer_list *call_inspect(struct call *call)
{
    struct mpi_thread *thread = call->recorder->model_state;
    struct memo *memo = &thread->memos[call->recorder->sites.latest->id];
    if (turns_are_threaded())
        check_thread_level(call);
    const struct buffer_list *buffers = &memo->buffers;
    if (!memo_holds(memo, call))
        buffers = inspect_afresh(call, memo);
    else if (!turns_are_threaded() && call_is_routine(call))
        routine_learn(call, call_has(call, ROLE_NEW_REQUEST) ? ROUTINE_NONBLOCKING : ROUTINE_BLOCKING);
    pending_before_call(call, buffers);
    return buffers;
}

/* Calls the library, and follows the handles and the request that it makes. */
static inline void call_perform(struct call *call, const struct buffer_list *buffers)
{
    call_invoke(call);
    if (call->function->changes_handles && mpi_is_usable())
        handles_follow_call(call);
    pending_after_call(call, buffers);
}

static inline void call_run(struct call *call)
{
    call_perform(call, call_inspect(call));
}
