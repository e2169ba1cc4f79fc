/* What `parlens doctor` says about dataflow programs. */
#pragma once

#include "launch/checkup.h"

/* Adds to a vector. Nothing that is lacking here stops a run of an MPI program. */
void luna_check_readiness(struct observation **list);
