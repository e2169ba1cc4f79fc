/* Reads and checks the arguments of a synchronisation call. The caller holds the tables. */
#pragma once

#include "probe/mpi/windows/window.h"

/* Fills in all but the action. Returns false if an argument is invalid or unknown. The members last until the
 * call's end. */
bool sync_read_arguments(struct call *call, const struct window *window, struct sync *sync);
