/* MPI's things in words. Every rank named is one of MPI_COMM_WORLD. */
#pragma once

#include "analysis/case_file.h"
#include "model/mpi/waits.h"

/* "MPI_COMM_WORLD", or "the communicator made at grid.c:12". */
const char *phrase_comm(struct case_file *file, const struct communicator *comm);

/* The same behind " on ", and nothing for MPI_COMM_WORLD. */
const char *phrase_on_comm(struct case_file *file, const struct communicator *comm);

/* "128 x MPI_DOUBLE". */
const char *phrase_payload(struct case_file *file, struct payload payload);

/* "tag 600 from rank 0". */
const char *phrase_wanted(struct case_file *file, const struct operation *receive);

/* "Rank 1 waits in MPI_Recv for tag 600 from rank 0." */
const char *phrase_wait(struct case_file *file, const struct wait *wait, const struct need *need);

/* A new rank set: those who could meet the need. */
int *ranks_owing(const struct need *need);

/* What a window's need waits for, as in "call MPI_Win_post", and its remedy. NULL for any other need. */
const char *window_need_deed(const struct need *need);
const char *window_need_fix(const struct need *need);
