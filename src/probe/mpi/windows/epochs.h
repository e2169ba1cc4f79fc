/* rma-sync: the rules on epochs that one process can break by itself. The caller holds the tables. */
#pragma once

#include "probe/mpi/windows/window.h"

/* Returns false if it has reported the call. */
bool check_sync_epoch(struct call *call, const struct window *window, const struct sync *sync);

/* For an access that no epoch covers, or a request-based one that no lock does. */
void report_access_epoch(struct call *call, const struct window *window, int target)
    __attribute__((cold, noinline));

/* For MPI_Finalize, once it has run the program's last callback. Takes the tables. Only the first call does
 * anything. */
void windows_at_finalize(struct call *call);
