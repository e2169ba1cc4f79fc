/* skip: goes on without a fragment that has failed. */
#include <stdlib.h>

#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/session/wording.h"
#include "debug/steering/settling.h"
#include "debug/steering/subtrees.h"

static int skip_failed(struct invocation *invocation, const char *pattern, struct error *err)
{
    json_t *operation = json_pack("{sssssb}", "op", "settle", "how", "drop", "broken", true);
    json_t *skipped = ask_about_kept(invocation, operation, pattern, err);
    if (!skipped)
        return -1;
    reply_with_settled(invocation, skipped, "is skipped");
    size_t count = count_folded(skipped);
    json_decref(skipped);
    if (count > 0)
        return 0;
    if (pattern)
        return fail(err, "%s has not failed; `abandon` drops other fragments", pattern);
    return fail(err, "no fragment has failed; `abandon` drops other fragments");
}

static int skip(struct invocation *invocation, struct error *err)
{
    char *pattern =
        *invocation->words ? computations_named(invocation->session, invocation->words, err) : NULL;
    int status = *invocation->words && !pattern ? -1 : skip_failed(invocation, pattern, err);
    free(pattern);
    return status;
}

const struct debug_command SKIP_DEBUG_COMMAND = {
    .name = "skip",
    .usage = "[FRAGMENT]",
    .summary = "go on without a fragment that has failed",
    .details = "Supply its outputs with `set` first, or else whatever reads them waits.\n"
               "  set y[2] = 0\n"
               "  skip\n",
    .states = JOB_RUNNING | JOB_PAUSED,
    .models = FOR_DATAFLOW,
    .run = skip,
};
