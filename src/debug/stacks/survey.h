/* Asks every node of a job for its stacks, and folds the answers.
 *
 * Each node, this one too, is served by a process of its own, so that none can hold up the report. */
#pragma once

#include "debug/stacks/snapshot.h"
#include "debug/stacks/target.h"

struct survey_options {
    struct sampling sampling;
    const char *remote_shell; /* a shell command, or NULL */
    char **hosts;             /* more hosts to ask */
};

/* Returns a settled snapshot, which may hold no job. */
struct snapshot survey_take(const struct target *target, const struct survey_options *options);

/* The other end: answers a question on standard output. Returns -1 if it is not understood. */
int survey_answer(const char *operand, struct error *err);
