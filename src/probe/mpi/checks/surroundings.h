/* What the analysis needs to find a buffer's variable: the calling frames, and the words that point to the
 * buffer. This unwinds and makes system calls, so it is for a site's first few calls. The caller holds the
 * tables. */
#pragma once

#include "log/mpi_buffer_events.h"
#include "probe/mpi/call.h"

enum {
    MAX_SIGHTING_VALUES = SIGHTING_VALUES + MAX_STACK_FRAMES * FRAME_VALUES + MAX_HOLDERS * HOLDER_VALUES
};

/* A word points to the buffer if it is `argument`, or lies between `lowest` and `anchor`. */
struct pointer_target {
    uintptr_t argument;
    uintptr_t lowest;
    uintptr_t anchor;
};

/* Sets SIGHTING_FRAMES and appends the frames and holders. Returns the number of all values. */
size_t surroundings_describe(const struct call *call, const struct pointer_target *target,
                             uint64_t values[MAX_SIGHTING_VALUES]);

/* The stack pointer of the call's caller. */
static inline uintptr_t call_stack_pointer(const struct call *call)
{
    return (uintptr_t)&call->frame->words[WORD_FIRST_ON_STACK];
}

/* How many of a site's checks are of return addresses. With Python in the process, the last one is not. */
static inline ptrdiff_t site_stack_slots(const struct site *site)
{
    return site->checks_end - site->checks - python_is_present;
}
