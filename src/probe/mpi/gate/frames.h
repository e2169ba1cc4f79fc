/* The program's call stack at an MPI call, as the gate's sites. */
#pragma once

#include "probe/mpi/call.h"

struct call_frames {
    size_t count;
    uintptr_t sites[MAX_STACK_FRAMES]; /* innermost first, without those of MPI's bindings */
};

/* On the call's own thread. It unwinds only at a site that the recorder does not know yet. */
void frames_of_own_call(struct call_frames *frames, const struct call *call);

/* For another thread's call, which is inside the library. It is right only if that thread stays there. */
void frames_of_entered_call(struct call_frames *frames, const struct call *call);
