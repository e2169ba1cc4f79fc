#include "debug/commands/table.h"
#include "debug/session/control.h"

static int run(struct invocation *invocation, struct error *err)
{
    if (*invocation->words || invocation->ranks)
        return fail(err, "`quit` ends the whole job, and nothing follows it");
    invocation->runs_on = session_state(invocation->session) != JOB_ENDED;
    session_quit(invocation->session);
    return 0;
}

const struct debug_command QUIT_DEBUG_COMMAND = {
    .name = "quit",
    .synonym = "exit",
    .usage = "",
    .summary = "end the job, and leave",
    .details =
        "A job that stands at a hang or a failure ends with the report on that. Any other ends as after\n"
        "Ctrl-C. `detach` leaves the job running.\n",
    .states = JOB_ANY_STATE,
    .models = FOR_ANY_MODEL,
    .run = run,
};
