/* Follows what a rank waits for, from rank to rank, to those that wait for nobody or for one another. */
#pragma once

#include "analysis/case_file.h"

/* Its vectors are the caller's to free, and its strings are the case file's. */
struct wait_chain {
    const char **sentences;
    int *ranks; /* in the order in which they were reached */
    int *roots; /* a rank set */
    bool is_cycle;
};

/* `stops` has for each rank how the debugger keeps it, as in "paused before MPI_Send at ring.c:12", or NULL.
 */
struct wait_chain wait_chain_follow(struct case_file *file, const struct job *job, int rank,
                                    char *const *stops);
