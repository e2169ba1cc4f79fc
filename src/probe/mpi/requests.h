/* Numbers the process's requests. The caller holds the tables (call_hold_tables).
 *
 * A handle alone does not identify a request: both libraries hand out one shared handle for all sends that
 * finish at once. So the address of the variable decides where it can, and otherwise any request with that
 * handle does. */
#pragma once

#include "probe/mpi/call.h"

struct request {
    MPI_Request handle;
    const MPI_Request *variable;
    uint64_t claimed_in; /* the list that last claimed it */
    uint64_t polled_in;  /* the recorder's `progress` when it was last written in a poll */
    uint32_t next;       /* in its handle's ring of requests, or among the unused */
    uint32_t previous;
    bool exists;
    bool is_active;
    bool is_persistent;
    bool is_wildcard;
    bool is_cancelled;
};

/* Indexed by number. */
extern struct request *request_table;

/* Numbers and notes the request that a successful call has made, if it makes one. */
void request_note_new(struct call *call);

/* Starts a list, in which no request is claimed twice. */
void requests_begin_list(void);

/* Returns NO_REQUEST for a request that no modelled call made. */
uint32_t request_claim(const MPI_Request *variable);

void request_forget(uint32_t number);
