/* The guarded buffers: a copy of the holds that a signal handler can read. The caller holds the guard's lock.
 */
#pragma once

#include <ucontext.h>

#include "probe/mpi/pending/holds.h"

struct watch {
    struct buffer_use use; /* its map is retained */
    struct hold *hold;     /* which may have ended since */
    const struct mpi_function *function;
    struct mark started_at;
    bool is_caught;
};

struct watch_list {
    struct watch *watches;
    size_t count;
    bool is_cut_short;
};

extern struct watch_list watched;

enum access_verdict {
    ACCESS_INNOCENT,
    ACCESS_BY_LIBRARY, /* a thread of MPI's own works on the buffer */
    ACCESS_CAUGHT
};

/* Copies the holds. The caller holds the tables too. */
void watches_refresh(void);

/* For the handler of a fault. Whether it touches a buffer's data; this reads only the type maps. */
bool watches_cover(uintptr_t address, bool is_write);

/* For such a fault, with all pages open. */
enum access_verdict watches_judge(uintptr_t address, bool is_write, const ucontext_t *context);

/* Writes what has been caught, and marks its holds. The caller holds the tables too. */
void watches_report(struct recorder *recorder);
