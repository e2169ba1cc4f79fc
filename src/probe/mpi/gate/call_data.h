/* Which of the program's memory is a call's payload. It is never memory that MPI has yet to fill, or leaves
 * as it was: an assertion would fire on what happens to be there. */
#pragma once

#include "probe/mpi/gate/payload.h"
#include "probe/mpi/sides.h"

/* What the call has received, if it is over, and else what it sends. Blocks of several sizes are left out.
 * The caller holds the tables. */
struct region call_data(const struct call *call, bool is_over);
