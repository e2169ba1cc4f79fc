/* Holds a call's buffers against the variables and heap blocks that they lie in.
 *
 * The probe knows heap blocks but no variables. So it logs a few sightings of each site's buffers, and then
 * only the calls that reach further than any before; the analysis judges them by the debug information. */
#pragma once

#include "probe/mpi/sides.h"

/* Runs before the library does, with the tables held, whenever a shape has new buffers. */
void check_variables(struct call *call, const struct buffer_list *buffers);

/* The same for an array of requests or statuses, of which the call may write `size` bytes. */
void check_array_length(struct call *call, unsigned role, size_t size);

/* Follows the entry of MPI_Finalize and of MPI_Abort: logs the furthest calls that were held back. */
void variables_before_end(struct call *call);
