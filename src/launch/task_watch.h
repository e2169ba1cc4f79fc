/* Finds the dataflow jobs that will never end by themselves. A runtime proves its own hangs, and then exits.
 */
#pragma once

#include "model/replay.h"

struct task_watch {
    const struct replay *replay;
    bool ranks_hold; /* after a hang they sleep, for a debugger */
    uint64_t next_check_ms;
    uint64_t first_hang_ms; /* when a rank first told of a hang, or 0 */
};

/* A vector of the processes of one such job, or NULL. */
const struct process **find_stuck_task_job(struct task_watch *watch);
