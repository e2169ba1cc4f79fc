/* The exit statuses of the command. Scripts rely on them. */
#pragma once

#include <sys/wait.h>

enum {
    EXIT_USAGE = 2,
    EXIT_FOUND_ERROR = 66,
    EXIT_TIMED_OUT = 124,
    EXIT_PARLENS_FAILED = 125,
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128, /* plus the signal */
};

static inline int shell_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? EXIT_BY_SIGNAL + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
