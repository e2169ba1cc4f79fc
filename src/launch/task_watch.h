/* Finds the dataflow jobs that will never end by themselves. A runtime proves its own hangs, and then exits.
 */
#pragma once

#include "model/replay.h"

/* What ranks do once they have told why their run cannot go on. */
enum task_parting {
    RANKS_EXIT,
    RANKS_LINGER, /* after a hang or an error they wait to be ended */
    RANKS_HOLD,   /* after a hang they sleep, for a debugger */
};

struct task_watch {
    const struct replay *replay;
    enum task_parting parting;
    uint64_t next_check_ms;
    uint64_t first_wait_ms; /* when ranks were first seen to wait, or 0 */
};

/* Puts it into the environment, for a job that is yet to start. */
void task_parting_announce(enum task_parting parting);

/* A vector of the processes of one such job, or NULL. */
const struct process **find_stuck_task_job(struct task_watch *watch);
