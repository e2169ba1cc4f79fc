/* Decides when silence is worth a look, and whether a look proves that the job can never finish. */
#pragma once

#include "launch/nodes/fleet.h"

struct hang_watch {
    struct fleet *fleet;
    const struct replay *replay;
    uint64_t stall_ms;
    uint64_t next_check_ms;
    uint64_t last_look_ms;
    uint64_t next_stall_check_ms;
};

/* A job that can never finish, or NULL. It also takes the looks by which a livelock will be judged. */
const struct job *find_proven_hang(struct hang_watch *watch);

/* Whether the last look proved a livelock, and its threads have only polled since. */
bool livelock_is_proven(const struct hang_watch *watch);

/* Whether some thread has been held up for `stall_ms`. If so, a look has been taken that the analysis can
 * judge. */
bool stall_is_suspected(struct hang_watch *watch);

/* Adds to the last look the stacks of the threads that are in their own code. */
void take_own_code_stacks(const struct hang_watch *watch);

/* Whether a rank died so recently that its launcher may yet end the job itself. */
bool launcher_may_act_on(const struct process *lost);
