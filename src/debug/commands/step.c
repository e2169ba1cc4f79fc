#include <stdlib.h>

#include "debug/commands/table.h"
#include "debug/session/control.h"

enum {
    DECIMAL = 10,
    MOST_STEPS = 10000
};

static int read_count(const struct invocation *invocation, unsigned *count, struct error *err)
{
    char *words = session_expand(invocation->session, invocation->words, err);
    if (!words)
        return -1;
    char *end = words;
    long number = *words ? strtol(words, &end, DECIMAL) : 1;
    bool is_valid = !*end && number >= 1 && number <= MOST_STEPS;
    free(words);
    *count = (unsigned)number;
    return is_valid ? 0 : fail(err, "`step` takes a count from 1 to %d, or none", MOST_STEPS);
}

static int run(struct invocation *invocation, struct error *err)
{
    unsigned count = 0;
    if (read_count(invocation, &count, err) < 0 ||
        session_step(invocation->session, count, invocation->ranks, err) < 0)
        return -1;
    invocation->runs_on = true;
    return 0;
}

const struct debug_command STEP_DEBUG_COMMAND = {
    .name = "step",
    .usage = "[COUNT]",
    .summary = "run one fragment, or one MPI call on each rank",
    .details =
        "In a dataflow program it runs the fragment at which the job has stopped, or else one that is\n"
        "ready. With `on RANKS` it runs one on each of those. An MPI rank makes its call and stops before\n"
        "the next. A breakpoint ends the steps early.\n"
        "  step 10\n"
        "  step on 2\n",
    .states = JOB_NOT_STARTED | JOB_PAUSED,
    .models = FOR_ANY_MODEL,
    .run = run,
};
