/* substitute: has a fragment that failed, or that is kept back, call another function. */
#include <stdlib.h>

#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/scanning.h"
#include "debug/steering/clauses.h"
#include "debug/steering/settling.h"
#include "debug/steering/subtrees.h"

static int put_in_place(struct invocation *invocation, const char *function, const char *pattern,
                        struct error *err)
{
    if (!*function || word_length(function, false) != strlen(function))
        return fail(err, "name one of the program's functions, as in `substitute safe_divide for divide[2]`");
    json_t *operation = json_pack("{ssssss}", "op", "settle", "how", "substitute", "function", function);
    if (!pattern)
        json_object_set_new(operation, "broken", json_true());
    json_t *changed = ask_about_kept(invocation, operation, pattern, err);
    if (!changed)
        return -1;
    char *ending = text_format("will call %s instead", function);
    reply_with_settled(invocation, changed, ending);
    free(ending);
    size_t count = count_folded(changed);
    json_decref(changed);
    if (count > 0)
        return 0;
    if (pattern)
        return fail(err, "%s has not failed, and is neither held nor stopped at; see `held`", pattern);
    return fail(err, "no fragment has failed; for one that is held, use `substitute %s for FRAGMENT`",
                function);
}

static int substitute(struct invocation *invocation, struct error *err)
{
    char *function = text_copy(invocation->words);
    const char *fragment = cut_clause(function, "for");
    char *pattern = fragment ? computations_named(invocation->session, fragment, err) : NULL;
    int status = fragment && !pattern ? -1 : put_in_place(invocation, function, pattern, err);
    free(pattern);
    free(function);
    return status;
}

const struct debug_command SUBSTITUTE_DEBUG_COMMAND = {
    .name = "substitute",
    .usage = "FUNCTION [for FRAGMENT]",
    .summary = "run a failed fragment again with another function",
    .details =
        "The function must be one of the program's, with the same types of parameters. Without `for`, it\n"
        "serves all that have failed. With it, the fragment may also be held, or stopped at.\n"
        "  substitute safe_divide\n"
        "  substitute safe_divide for divide[2]\n",
    .states = JOB_RUNNING | JOB_PAUSED,
    .models = FOR_DATAFLOW,
    .run = substitute,
};
