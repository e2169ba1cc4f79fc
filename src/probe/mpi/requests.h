/* Numbers the process's requests. The caller holds the tables (call_hold_tables).
 *
 * A handle alone does not identify a request: both libraries hand out one shared handle for all sends that
 * finish at once. So the address of the variable decides where it can, and otherwise any request with that
 * handle does. */
#pragma once

#include "probe/mpi/sides.h"

/* Of a persistent send or receive, for the debugger. */
struct envelope {
    const struct handle *comm; /* NULL if it is unknown */
    unsigned comm_ordinal;
    int peer;
    int tag;
};

/* What a persistent request does each time it is started. */
struct request_plan {
    struct buffer_list buffers; /* their maps are retained */
    int partitions;
    bool *is_ready; /* by partition */
    struct envelope envelope;
    struct buffer_use uses[];
};

/* Why an active request may have been lost. Later ones explain more. */
enum request_fate {
    FATE_UNKNOWN,
    FATE_OVERWRITTEN, /* another request was put in its variable */
    FATE_PASSED_OVER, /* it lay just behind the list of an MPI_Waitall */
};

struct request {
    MPI_Request handle;
    const MPI_Request *variable;
    const struct mpi_function *function;
    struct mark made_at;
    uint64_t claimed_in; /* the list that last claimed it */
    uint64_t polled_in;  /* the recorder's `progress` when it was last written in a poll */
    bool exists;
    bool is_active;
    bool is_persistent;
    bool is_wildcard;
    bool is_cancelled;
    bool is_seen_complete; /* by MPI_Request_get_status */
    bool is_doubtful;      /* a call on it has failed, so its state is unknown */
    bool moves_nothing;    /* its only peer is MPI_PROC_NULL */
    bool is_debugged;      /* gate/transfer.c remembers what it receives */
    uint8_t fate;

    /* The rest is set only when it is needed, because stores are what a call costs. */
    uint32_t next; /* in its handle's ring of requests, or among the unused */
    uint32_t previous;
    uint32_t passed_count;
    struct mark later_at;      /* where it met its fate, or ended */
    struct mark started_at;    /* of a persistent one */
    struct request_plan *plan; /* of a persistent one; NULL if memory was short */
};

/* Indexed by number. */
extern struct request *request_table;

/* The completion calls that this thread has begun and not ended. An error handler may have thrown past one.
 */
extern __thread unsigned open_completions __attribute__((tls_model("initial-exec")));

/* Whether requests may be complete that seem not to be. */
static inline bool requests_may_be_stale(void)
{
    return open_completions > 0;
}

/* Numbers and notes the request that a successful call has made. */
void request_note_new(struct call *call, const struct buffer_list *buffers);

/* The same for one that is known to be neither persistent nor a wildcard. */
void request_note_plain(struct call *call, const MPI_Request *variable, const struct buffer_list *buffers);

/* Starts a list, in which no request is claimed twice. */
void requests_begin_list(void);

/* Returns NO_REQUEST for a request that no modelled call made. */
uint32_t request_claim(const MPI_Request *variable);

/* The same, but it claims nothing. */
uint32_t request_peek(const MPI_Request *variable);

/* Returns NO_REQUEST unless the request was made in this variable, and its end needs no status. */
uint32_t request_claim_plain(const MPI_Request *variable);

/* Notes the active requests that follow the call's list in its array. */
void requests_note_passed_over(struct call *call, const MPI_Request *variables, size_t length);

void request_forget(uint32_t number, struct mark where);

/* The program may have requests that are not numbered. */
void requests_expect_unknown(void);

/* Two threads have taken one entry for their own requests, so another entry stands for none. */
void requests_note_confusion(void);

/* Whether a claimed request is the one that the program means, in the state that is noted. */
bool request_is_sure(const struct request *request, const MPI_Request *variable);

/* Whether a request of another function has the same handle. */
bool request_shares_handle(const struct request *request);

/* Whether a leftover may have been taken for another request with the same handle. */
bool request_may_be_another(const struct request *request);

/* For a handle that could not be claimed: the request that this list has claimed with it, or else the one
 * that last had it. NULL unless it is sure that the handle stands for no other. */
const struct request *request_recall(MPI_Request handle);

/* Goes through the requests that surely still exist and that matter. Start with NULL. */
const struct request *request_next_leftover(const struct request *request);
