/* Holds the origin's side of an access against the target's, as if one were sent and the other received. */
#pragma once

#include "probe/mpi/call.h"

/* The caller holds the tables. */
void check_access_signatures(struct call *call) __attribute__((noinline));
