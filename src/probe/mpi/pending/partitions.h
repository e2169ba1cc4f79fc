/* Follows which partitions of a partitioned send are ready. */
#pragma once

#include "probe/mpi/checks/pending.h"

/* MPI_Pready, MPI_Pready_range, MPI_Pready_list and MPI_Parrived. */
pending_hook partitions_mark_one, partitions_mark_range, partitions_mark_list, partitions_ask;

/* The caller of these holds the tables. */
void partitions_start(struct request_plan *plan);

/* For a call that blocks until the request is complete. */
void partitions_check_wait(struct call *call, const struct request *request);
