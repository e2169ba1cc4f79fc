/* What is different about starting a program that uses the dataflow runtime. */
#pragma once

#include <stdbool.h>

/* Whether a command is a binary that links the runtime. */
bool program_runs_tasks(const char *name);

/* Open MPI confines each rank to a core or a socket, which would leave its threads no room. This turns that
 * off for jobs started from now on, unless the command or the site says how to bind. */
void task_job_unbind(char *const *command);
