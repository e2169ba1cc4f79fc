/* The arguments that all members of a collective must give alike, other than its root and its operation. */
#pragma once

#include "probe/mpi/call.h"

/* Logs them as ARRAY_AGREED, if the call has any. */
void note_agreed_arguments(struct call *call);
