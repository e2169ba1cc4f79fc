/* Learns when and how a process ends, although it is not our child. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    UNKNOWN_STATUS = -1
};

struct life {
    pid_t pid; /* 0 if the process is in another namespace, where its id would name a stranger */
    uint64_t start_time;
    int pipe;  /* hangs up when the process dies, or closes it; -1 after that */
    int pidfd; /* or -1 */
};

/* Returns false if the pipe has hung up already. */
bool life_watch(struct life *life, pid_t pid, uint64_t pid_namespace, const char *pipe_path);
void life_close_pipe(struct life *life);
void life_forget(struct life *life);

/* A program may also close the pipe itself, or start another program. */
bool life_is_ending(const struct life *life);

/* True from the moment at which it is sent SIGKILL. */
bool life_is_doomed(const struct life *life);

/* For a process whose pipe has hung up. If it is gone, gives its wait status where the kernel tells. */
bool life_is_over(const struct life *life, int *wait_status);
