/* The checks of a call's own arguments. They run before the library does, with the tables held. */
#pragma once

#include "probe/mpi/checks/thread_level.h"
#include "probe/mpi/sides.h"

/* Returns whether the arguments are sound, and so whether the call's arrays may be read. */
bool check_arguments(struct call *call, const struct sides *sides);

/* Reports null, aliased and overlapping buffers. Returns whether further checks should look at them. */
bool check_buffer_arguments(struct call *call, const struct sides *sides, const struct buffer_list *buffers);
