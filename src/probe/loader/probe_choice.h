/* Chooses and opens the probe for the MPI library that the process has loaded: one that was built for that
 * very library, or else the built-in one of its family. The caller holds the loader's lock. */
#pragma once

#include "log/task_attach.h"
#include "probe/attach.h"

void probe_choice_read_environment(void);

/* `library` is the handle of the file at `library_path`. If this returns NULL, it has told the agent why. */
probe_attach_function *probe_choose(void *library, const char *library_path, const char *ring_folder);

/* The same for a process that runs tasks. */
task_probe_start_function *probe_choose_for_tasks(const char *ring_folder);
