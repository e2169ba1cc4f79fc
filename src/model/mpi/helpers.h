/* A process that never called MPI_Init may be no rank at all, but a tool that links MPI, or a rank's earlier
 * program. Such a process inherits the launcher's variables, and how it ends is the program's own affair. */
#pragma once

#include "model/run.h"

/* Says for each of the run's processes, in their order, whether it is one. The caller frees the result. */
bool *find_helpers(const struct run *run);
