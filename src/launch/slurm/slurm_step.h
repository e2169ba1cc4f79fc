/* Slurm's names for this process's job and for the steps that it watches, and what the endings of a launch's
 * processes say of who ended it. */
#pragma once

#include "model/run.h"

struct slurm_step {
    uint32_t job; /* 0 for none */
    uint32_t step;
};

/* The value of one of Slurm's numeric variables, or 0. */
uint32_t slurm_number(const char *variable);

/* The slurmstepd above this process, or 0. */
pid_t slurm_own_step_daemon(void);

/* The step whose tasks have this launch key. There is none if it is the step that this process runs in. */
struct slurm_step slurm_step_of(const char *launch_key);

/* Whether a lost node was still heard so long after a death that one order cannot have killed both. */
bool node_outlived_stroke(const struct node *node, uint64_t run_start_ms, uint64_t time);

enum downfall {
    DOWNFALL_NONE,       /* it ended well, or of something that Slurm cannot have caused */
    DOWNFALL_GAVE_UP,    /* it began with an exit or an abort, as by a handler of SIGTERM */
    DOWNFALL_ONE_KILLED, /* one process was killed, and the others outlived it */
    DOWNFALL_ALL_KILLED,
    DOWNFALL_DISMISSED, /* it began with a SIGTERM from a launcher */
};

/* `processes` is a vector. Sets `time` to that of the first bad ending. */
enum downfall downfall_of(const struct run *run, uint64_t run_start_ms, struct process *const *processes,
                          uint64_t *time);
