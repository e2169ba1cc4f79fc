/* The buffers that MPI still owns after the calls that named them have returned. */
#pragma once

#include "probe/mpi/pending/holds.h"
#include "probe/mpi/pending/sampling.h"
#include "probe/mpi/requests.h"

typedef void pending_hook(struct call *call, const struct buffer_list *buffers);

/* For the few functions that need more than their buffers and their request. */
extern pending_hook *const PENDING_HOOKS[FUNCTION_COUNT];

void pending_check(struct call *call, const struct buffer_list *buffers) __attribute__((noinline));
void pending_follow(struct call *call, const struct buffer_list *buffers) __attribute__((noinline));

static inline void pending_check_held(struct call *call, const struct buffer_list *buffers)
{
    if (__builtin_expect(atomic_load_explicit(&hold_count, memory_order_relaxed) > 0, 0) &&
        buffers->count > 0)
        pending_check(call, buffers);
}

/* For a call that has made a request. */
static inline void pending_sample(struct call *call, const struct buffer_list *buffers)
{
    if (sampling_takes(call))
        pending_follow(call, buffers);
}

/* These run around the library's part of every inspected call. */
static inline void pending_before_call(struct call *call, const struct buffer_list *buffers)
{
    bool is_plain = call->function->info.kind == KIND_TRANSFER && !call_is(call, TRAIT_BUFFERED);
    pending_hook *hook = __builtin_expect(is_plain, 1) ? NULL : PENDING_HOOKS[call->function - mpi_functions];
    if (__builtin_expect(hook != NULL, 0))
        hook(call, buffers);
    pending_check_held(call, buffers);
}

static inline void pending_after_call(struct call *call, const struct buffer_list *buffers)
{
    if (call_has(call, ROLE_NEW_REQUEST) && call_succeeded(call)) {
        request_note_new(call, buffers);
        pending_sample(call, buffers);
    }
}

/* Before the library starts a persistent request. The tables are held. */
void pending_start(struct call *call, const struct request *request);

/* Follows the origin buffers of a one-sided call that has succeeded, until pending_release(). `window` is any
 * pointer that stands for the window. Calls that make a request are followed already, and are passed over. */
void pending_hold(struct call *call, const struct buffer_list *buffers, const void *window, int target);

/* For a call that completes one-sided operations at their origin. `target` may be ALL_TARGETS. */
void pending_release(struct call *call, const void *window, int target);

/* For MPI_Finalize, once it has run the program's last callback. Only the first call does anything. */
void pending_at_finalize(struct call *call);
