#include <stdlib.h>

#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/clauses.h"
#include "debug/session/control.h"

static int run(struct invocation *invocation, struct error *err)
{
    if (require_no_words(invocation, "pause", err) < 0)
        return -1;
    invocation->runs_on = session_pause(invocation->session, invocation->ranks);
    if (invocation->runs_on)
        return 0;
    json_t *paused = session_paused_ranks(invocation->session);
    char *words = ranks_words(paused);
    text_append(&invocation->text, "Nothing new begins on %s. The others go on.\n", words);
    free(words);
    json_object_set_new(invocation->data, "paused", paused);
    return 0;
}

const struct debug_command PAUSE_DEBUG_COMMAND = {
    .name = "pause",
    .usage = "",
    .summary = "stop the job on all nodes",
    .details =
        "Running fragments finish, messages under way arrive, and nothing new begins. An MPI rank stops\n"
        "before its next call. A second `pause` does not wait for what still runs.\n"
        "With `on RANKS` the other ranks go on.\n",
    .states = JOB_RUNNING,
    .models = FOR_ANY_MODEL,
    .run = run,
};
