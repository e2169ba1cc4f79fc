/* For a command that starts jobs itself, such as a test suite: ends one job and leaves the others, and
 * notices when the command has killed one. Both go into the log, so that those deaths are not taken for
 * crashes. */
#pragma once

#include "agent/agent.h"
#include "launch/job.h"
#include "model/replay.h"

struct suite;

/* It borrows the agent and the replay. */
struct suite *suite_create(struct agent *agent, const struct replay *replay, pid_t command);

/* First finishes ending the jobs that it has begun to end. */
void suite_destroy(struct suite *suite);

/* As job_reap(), but it learns from the orphans. */
void suite_reap(struct suite *suite, struct job_processes *job);

/* Call it after each collection. */
void suite_follow(struct suite *suite);

/* Begins to end a job that hangs, by a vector of its ranks. Returns false if that job is the command itself,
 * or cannot be reached. */
bool suite_end_job(struct suite *suite, const struct process *const *ranks);
