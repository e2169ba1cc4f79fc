/* What the history has proven about windows. Faults of one kind between two sites are one. */
#pragma once

#include "model/mpi/world.h"

enum window_fault_kind {
    FAULT_OUT_OF_BOUNDS,     /* an access, and the making of the target's window */
    FAULT_NOT_ATTACHED,      /* the same, for a dynamic window */
    FAULT_DETACHED,          /* an access, and the MPI_Win_detach before it */
    FAULT_FORBIDDEN_PUT,     /* an access, and the target's call that asserted there would be none */
    FAULT_LONE_ASSERTION,    /* a call with an assertion, and its counterpart without */
    FAULT_RACE,              /* two accesses */
    FAULT_MIXED_ACCUMULATES, /* likewise, in a race only as their operations or types differ */
    FAULT_LOST_UPDATE,       /* the Put of one update, and the Get of another */
    FAULT_UNPAIRED_START, /* an MPI_Win_start, and the target's last MPI_Win_post or else its window's making
                           */
    FAULT_UNPAIRED_POST,  /* the other way round */
};

struct fault_end {
    const struct site *site;
    int rank;
    const char *operation; /* of an accumulate; may be NULL */
    const char *element;   /* its basic type; may be NULL */
};

struct window_fault {
    enum window_fault_kind kind;
    const struct job *job;
    struct fault_end ends[2];
    int target;  /* a rank */
    int64_t low; /* the bytes of the access, from the window's start; in a race, one that both reach */
    int64_t high;
    int64_t displacement;
    int64_t size; /* of the target's window */
    int64_t unit;
    unsigned assertion; /* a window_assertion */
    unsigned epoch;     /* an access_epoch */
    uint64_t epochs[2]; /* by end: how many of its posts or starts name the other */

    /* The rest covers its repeats too. */
    uint64_t count;
    int *ranks[2]; /* rank sets, by end */
};

struct fault_key {
    const struct job *job;
    const struct site *sites[2];
    uint64_t kind;
};

/* A hash map, in the order of discovery. */
struct fault_entry {
    struct fault_key key;
    struct window_fault value;
};

void faults_add(struct fault_entry **faults, const struct window_fault *fault);
void faults_free(struct fault_entry *faults);
