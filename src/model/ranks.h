/* Questions about a process that each programming model answers in its own way. */
#pragma once

#include "model/run.h"

/* Below zero if unknown. */
int process_rank(const struct process *process);

/* Whether it has joined a job, has not done its part, and is still there. */
bool process_is_at_work(const struct process *process);
