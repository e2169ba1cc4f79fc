/* Recognises an update: a Put of just the bytes that its rank has fetched with a Get, as in a counter. Such a
 * Get is there for the value, whereas any other may be how its rank learns that it may go on. */
#pragma once

#include "model/mpi/windows/access.h"

enum {
    MAX_OPEN_READS = 16
};

struct open_read {
    const struct site *site;
    const void *memory; /* stands for the target's window */
    int64_t low;
    int64_t high;
    struct completion *completion;
};

/* One rank's Gets that may yet turn out to belong to updates. A zeroed one is empty. */
struct open_reads {
    struct open_read reads[MAX_OPEN_READS];
    size_t count;
    uint64_t heard_tick; /* the last at which it heard by any other means */
};

/* Returns false if the Get repeats one of them, as in a loop that polls. */
bool open_reads_add(struct open_reads *open, const void *memory, const struct access *get);

/* Takes out the complete Get of the Put's bytes, and returns its site; NULL if there is none. */
const struct site *open_reads_match(struct open_reads *open, const void *memory, const struct access *put);

/* The last tick at which the rank heard by anything but the Gets of its updates. */
uint64_t open_reads_heard_tick(const struct open_reads *open);

/* None of them belongs to an update. */
void open_reads_close(struct open_reads *open);
