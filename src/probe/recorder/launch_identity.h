/* What a process can learn of its launcher without asking MPI. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum {
    LAUNCH_KEY_SIZE = 256
};

/* These return -1 if the launcher does not say. */
int launch_rank(void);
int launch_size(void);

/* A text that the processes of one job share, on all its hosts, and that differs between jobs. */
void launch_key(char key[LAUNCH_KEY_SIZE]);

bool is_ancestor(pid_t pid);
