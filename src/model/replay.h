/* Replays a log into the state of a run and of its programming models.
 *
 * Streams may be any distance ahead of one another: the state is exact once each has been fed up to a moment
 * when its thread stood still. A stream that makes no sense costs only its own process's record. */
#pragma once

#include "log/batch.h"
#include "log/event_file.h"
#include "model/mpi/world.h"
#include "model/run.h"
#include "model/tasks/workers.h"

struct replay {
    struct run *run;
    struct mpi_model *mpi;
    struct task_model *tasks;
};

struct replay *replay_create(void);
void replay_destroy(struct replay *replay);

/* Takes a batch of the event lane. Returns false if its framing is malformed. */
bool replay_batch(struct replay *replay, struct cursor batch);

/* Goes on with the bytes that a process's streams had to put off. Returns whether it took any. */
bool replay_backlogs(struct replay *replay, const struct process *process);

/* Takes every whole block of a file, and returns why it stopped. */
enum read_result replay_file(struct replay *replay, struct event_reader *reader);
