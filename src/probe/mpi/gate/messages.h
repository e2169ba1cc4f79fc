/* Tells the debugger of the point-to-point messages that a call sends, and of those whose receives it ends.
 */
#pragma once

#include "probe/mpi/gate/transfer.h"

#define MESSAGE_WORD "message"

enum data_kind {
    DATA_MESSAGE,
    DATA_FINDING, /* a check inside the probe has fired during the call */
    DATA_KIND_COUNT
};

/* The receives that a call may end. */
struct receipts {
    struct transfer own; /* of the call itself */
    int64_t own_size;
    MPI_Status spare_status;
    size_t count;            /* of the call's requests */
    struct transfer *listed; /* by request; NULL if none of them receives */
    MPI_Status *spare_statuses;
    const MPI_Status *statuses; /* where the call puts them */
};

/* These two come before the call. The second gives it statuses, if the program wants none. */
void messages_tell_sent(struct gate *gate, struct call *call);
void receipts_expect(struct receipts *receipts, struct call *call);

void receipts_tell(struct receipts *receipts, struct gate *gate, struct call *call);

/* After that: gives the view of a blocking receive the message that came. */
void receipts_complete_view(const struct receipts *receipts, const struct call *call, struct call_view *view);

void receipts_free(struct receipts *receipts);
