/* Follows what Slurm does to the run: the approach of the time limit, a cancelled job, a killed step. All
 * goes into the log, so that the deaths are not taken for crashes. Outside Slurm it does nothing. */
#pragma once

#include "agent/agent.h"
#include "log/run_folder.h"
#include "model/run.h"

struct slurm_watch;

/* It borrows all three. */
struct slurm_watch *slurm_watch_create(struct agent *agent, const struct run *run,
                                       const struct run_folder *folder);
void slurm_watch_destroy(struct slurm_watch *watch);

/* Call it after each collection. Returns true when the time limit is so near that a provisional report is
 * due. It takes that report back if the limit is raised. */
bool slurm_watch_follow(struct slurm_watch *watch);

void slurm_watch_take_signal(struct slurm_watch *watch, int number, pid_t sender);

/* Call it after the last collection. It waits a few seconds at most for Slurm to say what happened. */
void slurm_watch_close(struct slurm_watch *watch);

/* Whether Slurm has sent SIGTERM to the whole job. The time to save its work is then Slurm's to give. */
bool slurm_is_ending_job(const struct slurm_watch *watch);
