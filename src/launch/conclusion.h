/* The end of a run. `reason` is STOP_NONE if the job has ended by itself. */
#pragma once

#include "launch/supervisor_state.h"

/* Logs where the ranks stand, and stores the last events of every node. */
void close_record(struct supervisor *supervisor, enum stop_reason reason);

/* Reports, ends the job and lets the far agents go. Returns the exit status of `parlens run`. */
int conclude(struct supervisor *supervisor, enum stop_reason reason);
