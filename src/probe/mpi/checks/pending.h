/* The buffers that MPI still owns after the calls that named them have returned. */
#pragma once

#include "probe/mpi/requests.h"
#include "probe/mpi/sides.h"

/* These run around the library's part of every inspected call. */
static inline void pending_before_call(struct call *call, const struct buffer_list *buffers)
{
    (void)call, (void)buffers;
}

static inline void pending_after_call(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    request_note_new(call);
}

/* For MPI_Finalize, once the library has returned from it. */
static inline void pending_at_finalize(struct call *call)
{
    (void)call;
}
