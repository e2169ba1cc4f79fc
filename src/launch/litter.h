/* The files that an MPI leaves when a job does not end in good order: shared-memory segments, and Open
 * MPI's session directory. Only those that a process of this job is using are ever listed. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct litter {
    char **patterns; /* vectors */
    char **session_folders;
};

/* Lists what a live process uses. */
void litter_collect(struct litter *litter, pid_t pid);

/* Whether the session directory of this launcher is listed. */
bool litter_covers_launcher(const struct litter *litter, pid_t launcher);

/* Deletes what is left of it. Call it once the job's processes are gone. */
void litter_remove(struct litter *litter);
