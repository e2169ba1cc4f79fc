/* Takes a job's acts in one order, as far as they go. */
#pragma once

#include "model/mpi/history/records.h"

/* On return every rank waits for more of the log, or for a rank that does. */
void schedule_run(struct job_history *job, enum order order);

/* Frees the acts that both orders have passed. */
void schedule_trim(struct track *track);
