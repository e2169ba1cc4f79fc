/* What a process has under way where its replay stands. */
#pragma once

#include "model/mpi/history/history.h"

/* A new vector of the sends and receives that have started and not ended. */
struct operation **pending_transfers(const struct mpi_process *process);

/* Whether the job stands in a collective whose members disagree in a way that can make it wait for ever. The
 * job is a history's, and has stood still. Its results stay as they are. */
bool history_shows_blocked_collective(const struct job *job);
