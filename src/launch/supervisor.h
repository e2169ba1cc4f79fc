/* The process that starts the job, hosts this node's agent, and judges the run as it goes. */
#pragma once

#include "agent/ring_folder.h"
#include "launch/job.h"
#include "launch/run_request.h"
#include "log/run_folder.h"

/* How the front process passes on a signal that may have reached it alone. The value is that signal. */
#define SIGNAL_FROM_FRONT SIGRTMIN

struct supervision {
    const struct run_request *request;
    char *const *launch_command;
    const struct run_folder *folder;
    struct ring_folder *rings;
    sigset_t watched_signals; /* blocked */
    sigset_t original_mask;
    struct job_processes *job; /* in memory shared with the front process */
};

/* Returns the exit status of `parlens run`. */
int supervise(const struct supervision *plan);
