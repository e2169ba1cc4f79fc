/* A process that a client starts. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct child_plan {
    char *const *words;     /* ends with NULL */
    const char *folder;     /* or NULL */
    const char *input_path; /* if it is not NULL, it replaces the first stream */
    int streams[3];         /* its standard input, output and error */
    const char *flag;       /* a variable to set to 1, or NULL */
    bool has_own_session;
};

struct child {
    pid_t pid; /* 0 if there is none */
    bool has_ended;
    int status; /* as the shell gives it */
};

/* What goes wrong in the new process is said on its standard error, and shows in its status. */
int child_start(struct child *child, const struct child_plan *plan, struct error *err);

bool child_has_ended(struct child *child);
/* With a negative limit it waits for good. Returns whether the child has ended. */
bool child_await(struct child *child, int limit_ms);
