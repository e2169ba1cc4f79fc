/* A collective whose members disagree on a length can wait for ever though all have entered it. Only the
 * history shows that, so it catches up when a whole job has stood still inside MPI for a while. */
#pragma once

#include "launch/archive.h"
#include "launch/nodes/fleet.h"

struct doom_watch {
    const struct fleet *fleet;
    const struct replay *replay;
    struct archive *archive;
    uint64_t calls_at_last_look;
    uint64_t next_look_ms;
};

/* A job that stands in such a collective, or NULL. */
const struct job *find_doomed_job(struct doom_watch *watch);
