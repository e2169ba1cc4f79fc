/* Runs other commands side by side, each under a time limit. None can ask for a password, and none outlives
 * this process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct errand_stream {
    int descriptor; /* -1 once it is closed */
    char *bytes;    /* a vector; a string once the errand is over */
};

struct errand {
    char *name;
    pid_t pid;
    uint64_t start_ms;
    uint64_t limit_ms;
    struct errand_stream output;
    struct errand_stream complaints;
    bool is_late;
    int status; /* as the shell gives it */
};

/* `command` is a vector of words. `folder` is where it runs, or NULL. A failure to start shows at the end. */
struct errand *errand_start(char *const *command, const char *folder, uint64_t limit_ms);
void errand_destroy(struct errand *errand);

/* Waits until one in the vector is over, and returns its index. */
size_t errands_await(struct errand *const *errands);

/* Why an errand that is over may have failed. The caller frees it. */
char *errand_problem(const struct errand *errand);

/* Runs one command, whose words end with NULL. Returns its output, which the caller frees, or NULL. */
char *errand_output(const char *const *words, uint64_t limit_ms, struct error *err);
