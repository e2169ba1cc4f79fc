/* What /proc says about a process or a thread. It allocates nothing, so a probe may use it too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct proc_stat {
    char state; /* as ps prints it */
    pid_t parent;
    bool is_exiting;
    bool is_doomed;      /* a fatal signal has struck it, or SIGKILL is pending */
    uint64_t start_time; /* tells a process from a later one with the same id */
    int exit_status;     /* of a zombie */
};

/* Reads /proc/PID/LEAF, cut to fit and terminated. Returns its length or -1. */
ssize_t proc_read(pid_t pid, const char *leaf, char *text, size_t size);

/* `id` may be a thread's. Returns false if there is none. */
bool proc_stat(pid_t id, struct proc_stat *stat);

/* Returns 0 at the top of the tree, or if the process is gone. */
pid_t proc_parent(pid_t pid);

/* Calls `visit` for each numbered entry of a folder such as /proc or /proc/PID/task. Not for signal handlers.
 */
void proc_list(const char *folder, void (*visit)(pid_t id, void *context), void *context);

/* The inode of this process's pid namespace, or 0. */
uint64_t proc_own_pid_namespace(void);
