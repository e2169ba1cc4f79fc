/* The variables through which `parlens run`, or a user without it, sets up the dataflow runtime. */
#pragma once

#define FLOW_THREADS_VARIABLE "PARLENS_FLOW_THREADS"
#define FLOW_MEMORY_LIMIT_VARIABLE "PARLENS_FLOW_MEMORY_LIMIT"
#define FLOW_DEFAULT_MEMORY_LIMIT "2G"
/* The name of an MPI family, or the path of a transport. Without it, the launcher's variables tell. */
#define FLOW_MPI_VARIABLE "PARLENS_FLOW_MPI"
/* If it is set, the ranks of a hung run sleep once they have written their last note. */
#define FLOW_HOLD_VARIABLE "PARLENS_FLOW_HOLD"
/* If it is set, recorded ranks wait a few seconds after a hang or an error, as `parlens run` will end them.
 * Their launcher would complain of a failing status, and take seconds over it. */
#define FLOW_LINGER_VARIABLE "PARLENS_FLOW_LINGER"
