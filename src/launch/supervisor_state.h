/* What the supervisor keeps, from the job's start to the report. */
#pragma once

#include "launch/doom_watch.h"
#include "launch/hang_watch.h"
#include "launch/slurm/slurm_watch.h"
#include "launch/steering.h"
#include "launch/suite.h"
#include "launch/supervisor.h"
#include "launch/task_watch.h"
#include "source/source_map.h"

struct supervisor {
    const struct supervision *plan;
    struct replay *replay;
    struct source_map *sources;
    struct journal *journal;
    struct archive *archive;
    struct agent *agent;
    struct fleet *fleet;
    struct hang_watch watch;
    struct doom_watch doom;
    struct task_watch tasks;
    struct suite *suite;
    struct slurm_watch *slurm;
    struct steering steering;
    const struct process **kept_hung; /* a vector: the ranks of a hung job that the companion keeps alive */
    uint64_t hung_ns;                 /* when that was proven */
    int signals;
    int interruption; /* the signal that asks to end the run, or 0 */
    struct litter litter;
    bool record_is_closed;
    bool holds_hung_job; /* after the report, for a debugger */

    uint64_t failure_ms; /* when a rank was first lost, or 0 */
    uint64_t command_end_ms;
};

/* Takes the signals that have come, and passes on those that are the job's. */
void supervisor_read_signals(struct supervisor *supervisor);

/* Lists the files of this node's ranks, which under srun are no descendants of this process. */
void supervisor_collect_litter(struct supervisor *supervisor);
