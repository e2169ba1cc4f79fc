/* One end of a point-to-point message. These are for the call's own thread, which does not hold the tables.
 */
#pragma once

#include "probe/mpi/gate/view.h"
#include "probe/mpi/requests.h"

struct transfer {
    const struct handle *comm; /* NULL if there is no message to tell of */
    unsigned comm_ordinal;     /* the handle may come to stand for another */
    int peer;                  /* as the program gave it */
    int world_peer;            /* or UNKNOWN_RANK */
    int tag;
    bool trusts_status; /* for the size of the message */
    struct region data;
};

/* Of a call that has a destination, a source or a matched message. */
struct transfer transfer_of_call(struct call *call, enum side_index side);

/* Of an active receive, or of a persistent send that is about to be started. */
struct transfer transfer_of_request(struct call *call, const MPI_Request *variable, enum side_index side);

void transfer_release(struct transfer *transfer);

/* Keeps what later calls will need of one that has succeeded: a nonblocking receive, which it takes over, or
 * the message of a matched probe. */
void transfer_remember_request(struct call *call, struct transfer *transfer);
void transfer_remember_message(struct call *call);

/* Fills in what a wildcard has matched, and returns the message's size or WHOLE_REGION. The transfer loses
 * its `comm` if no message came. */
int64_t transfer_complete(struct transfer *transfer, const MPI_Status *status);
