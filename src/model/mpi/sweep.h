#pragma once

#include "model/mpi/world.h"

/* Frees the channels and communicators that are done with, once they have doubled in number. So memory
 * follows what is open, and the hot path counts no references. Call it only between records. */
void job_sweep_if_due(const struct mpi_process *caller);
