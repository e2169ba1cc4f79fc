/* The processes below this one, and what each is to an MPI job. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "launch/litter.h"

/* One process, even after its id has gone to another. */
struct identified_process {
    pid_t pid; /* 0 for none */
    uint64_t start_time;
};

enum process_role {
    ROLE_WORKER,         /* a rank, or a script around one */
    ROLE_TIDY_LAUNCHER,  /* deletes its own files when it is asked to end */
    ROLE_SPARE_LAUNCHER, /* has none, or they are in the litter */
};

struct identified_process process_identify(pid_t pid);

/* False for a zombie. */
bool process_is_alive(struct identified_process process);

/* Adds to a vector of processes all their descendants, parents before their children. */
void process_tree_expand(pid_t **family);

struct launcher_process {
    struct identified_process process;
    pid_t child; /* any one, or 0 */
};

/* A vector of the launchers that descend from this process. */
struct launcher_process *launchers_below(void);

/* The nearest launcher between a process and this one, or 0. Sets `child` to the launcher's child on the way.
 */
pid_t process_launcher(pid_t pid, pid_t *child);

enum process_role process_role(pid_t pid, const struct litter *litter);
