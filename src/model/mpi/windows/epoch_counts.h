/* Each MPI_Win_start that names a target needs an MPI_Win_post there that names the origin. Some libraries
 * let a job finish without. */
#pragma once

#include "model/mpi/windows/step.h"

/* For a post or a start, as it is read. */
void epoch_counts_add(const struct window_step *step);

/* For a window that all of its members have freed. */
void epoch_counts_judge(const struct window *window, struct fault_entry **faults);
