/* Stalls for which the program may not be to blame. Each function returns whether it has reported one. */
#pragma once

#include "analysis/case_file.h"
#include "model/mpi/waits.h"

/* Ranks that have waited for `idle_ms` on ranks of a lost node. */
bool report_stall_on_lost_node(struct case_file *file, const struct waits *waits, uint64_t idle_ms);

/* Stuck ranks whose partners on other nodes have done their part. */
bool report_stall_on_network(struct case_file *file, const struct waits *waits);
