/* The files in which Linux accounts for a process's memory, under either version of cgroups. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct memory_cgroup {
    /* A vector of the files that count its out-of-memory kills, the narrowest first. Slurm deletes a task's
     * own cgroup as soon as the task is gone. */
    char **kill_counters;
    uint64_t limit_bytes; /* the lowest on the way to the root; 0 for none */
};

/* The arguments name files in the formats of /proc/PID/cgroup and /proc/self/mounts. The result is empty if
 * no memory cgroup can be seen. */
struct memory_cgroup memory_cgroup_find(const char *membership_path, const char *mounts_path);

/* Reads the line "oom_kill N" of a counter, or of /proc/vmstat. Returns false if there is none. */
bool read_kill_count(const char *path, uint64_t *count);
