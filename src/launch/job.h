/* The processes of the user's job: all descendants of this one, which adopts their orphans. They are only
 * ever signalled by their ids. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/error.h"
#include "launch/litter.h"

struct job_processes {
    pid_t command; /* 0 until it has started */
    bool has_ended;
    int wait_status;
};

/* Tells the probes of jobs started from now on whether to guard the buffers of pending operations. */
void job_set_guard(bool guards_buffers);

/* Starts the command with the loader preloaded. Returns 0, or the exit status that says why it could not. */
int job_start(struct job_processes *job, char *const *command, const char *ring_folder,
              const sigset_t *signal_mask, struct error *err);

/* Collects the children that have ended, and returns whether any are left. */
bool job_reap(struct job_processes *job);

/* Asks the ranks to terminate, and lists their files in `litter`. Launchers that would talk over the report
 * are stopped, and killed later. */
void job_dismiss(struct litter *litter);

/* Waits until all are gone, kills those that take too long, and removes the litter. */
void job_await_end(struct job_processes *job, struct litter *litter);
