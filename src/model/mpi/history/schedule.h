/* Takes a job's acts in both orders, as far as they go. The time follows the acts, and not the ranks that
 * stand still meanwhile. */
#pragma once

#include "model/mpi/history/records.h"

/* Replays more of a track's log if it wants that. Returns whether there is news. */
typedef bool track_feeder(void *context, struct track *track);

/* For each batch of the log. A large job lets a few batches gather, unless the log has ended. */
void schedule_advance(struct job_history *job, bool log_has_ended, track_feeder *feed, void *context);

/* Frees what the schedule has added to the job and its tracks. */
void schedule_destroy(struct job_history *job);
