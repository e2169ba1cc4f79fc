#include "debug/commands/table.h"
#include "debug/session/clauses.h"
#include "debug/session/control.h"

static int run(struct invocation *invocation, struct error *err)
{
    if (require_no_words(invocation, "start", err) < 0)
        return -1;
    session_resume(invocation->session, invocation->ranks);
    invocation->runs_on = true;
    return 0;
}

const struct debug_command START_DEBUG_COMMAND = {
    .name = "start",
    .synonym = "run",
    .usage = "",
    .summary = "let the program begin",
    .details =
        "A launched job waits at its beginning, so that breakpoints, watches and assertions can be set.\n"
        "With `on RANKS` the other ranks go on waiting, until `resume`.\n",
    .states = JOB_NOT_STARTED,
    .models = FOR_ANY_MODEL,
    .run = run,
};
