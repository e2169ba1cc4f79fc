/* Compares collections of a process's threads, to tell a thread that waits from one that never had its
 * chance. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "log/format.h"

struct task_sample {
    pid_t id;
    enum task_state state;
    char scheduler_state;
    enum task_state sleep; /* what this collection alone suggests */
    uint64_t run_ns;
    uint64_t first_run_ns; /* at the first of the collections that are being compared */
};

/* Replaces the vector of samples with a new collection, whose states rest on both. Empty the vector to start
 * anew. */
void tasks_collect(struct task_sample **samples, pid_t pid);
