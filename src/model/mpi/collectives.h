/* Lines up the collectives of a communicator's members by their ordinals, and keeps the first disagreement.
 */
#pragma once

#include "model/mpi/world.h"

bool collective_calls_agree(const struct collective_call *first, const struct collective_call *second);

/* Fills in the root and the operation for a member that passed MPI_PROC_NULL, and so was not told. */
void collective_call_complete(struct collective_call *call, const struct collective_call *agreeing);

/* Sets the operation's ordinal. */
void collective_enter(struct operation *operation);

/* The call that others have made with this ordinal, which some member has not yet reached; NULL if none has.
 */
const struct collective_run *collective_run_of(const struct communicator *comm, uint64_t ordinal);

/* Whether all members have entered the same number of collectives. */
bool collectives_are_even(const struct communicator *comm);
