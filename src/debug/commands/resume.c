#include "debug/commands/table.h"
#include "debug/session/clauses.h"
#include "debug/session/control.h"

static int run(struct invocation *invocation, struct error *err)
{
    struct session *session = invocation->session;
    if (require_no_words(invocation, "resume", err) < 0)
        return -1;
    json_t *paused = session_paused_ranks(session);
    bool has_paused_ranks = json_array_size(paused) > 0;
    json_decref(paused);
    if (session_state(session) == JOB_RUNNING && (!has_paused_ranks || session_is_stopping(session))) {
        invocation->is_in_wrong_state = true;
        return fail(err, "cannot `resume`: the job %s",
                    has_paused_ranks ? "has not stopped yet" : "is running");
    }
    session_resume(session, invocation->ranks);
    invocation->runs_on = true;
    return 0;
}

const struct debug_command RESUME_DEBUG_COMMAND = {
    .name = "resume",
    .synonym = "continue",
    .usage = "",
    .summary = "go on until the next stop or the end",
    .details =
        "With `on RANKS` the other ranks stay paused, and the job stops again when it comes to wait for\n"
        "them. A job that hangs stops again at once.\n",
    .states = JOB_PAUSED | JOB_RUNNING,
    .models = FOR_ANY_MODEL,
    .run = run,
};
