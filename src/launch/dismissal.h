/* Ends one job while others go on. It never waits: its owner calls it again until it is done. */
#pragma once

#include "launch/process_tree.h"

/* Ranks get about the time that launchers give them. A launcher then gets more, to delete its files. */
enum {
    RANK_GRACE_MS = 1000,
    LAUNCHER_GRACE_MS = 5000
};

struct dismissed_process {
    struct identified_process process;
    enum process_role role;
};

struct dismissal {
    struct dismissed_process *members; /* a vector */
    struct litter litter;
    uint64_t start_ms;
};

/* Asks the processes of a vector, parents before their children, to terminate. */
struct dismissal dismissal_begin(const pid_t *family);

/* Kills those that are overdue, and takes off the vector each dismissal that has nothing more to do. */
void dismissals_advance(struct dismissal **dismissals);
