/* hold: keeps fragments or MPI calls from beginning, while the rest of the job goes on. */
#include <stdlib.h>

#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/expression.h"
#include "debug/session/wording.h"
#include "debug/steering/clauses.h"
#include "debug/steering/settling.h"
#include "debug/steering/subtrees.h"

struct hold {
    char *pattern;
    char *root;      /* after `under`, or NULL */
    char *condition; /* expanded, or NULL */
    char *words;
};

static int read_condition(struct session *session, const char *words, struct hold *hold, struct error *err)
{
    hold->condition = session_expand(session, words, err);
    struct expression *expression = hold->condition ? expression_parse(hold->condition, err) : NULL;
    if (!expression)
        return -1;
    expression_destroy(expression);
    text_append(&hold->words, " if %s", words);
    return 0;
}

static int read_hold(struct session *session, char *words, struct hold *hold, struct error *err)
{
    const char *condition = cut_clause(words, "if");
    const char *root = cut_clause(words, "under");
    hold->pattern = computations_named(session, words, err);
    if (!hold->pattern)
        return -1;
    hold->words = text_copy(hold->pattern);
    if (root) {
        if (session_model(session) == FOR_MPI)
            return fail(err, "MPI calls have no subtrees; leave out `under`");
        hold->root = computations_named(session, root, err);
        if (!hold->root)
            return -1;
        text_append(&hold->words, " under %s", hold->root);
    }
    return condition ? read_condition(session, condition, hold, err) : 0;
}

/* The first rule holds. The point's state is the pattern, by which `release` knows it. */
static int add_hold(struct invocation *invocation, const struct hold *hold, struct error *err)
{
    struct session *session = invocation->session;
    /* What has unfolded already is held by holding its descendants. */
    bool takes_subtrees = !hold->root && !hold->condition && may_unfold(session, hold->pattern);
    json_t *rule =
        computation_rule("hold", takes_subtrees ? NULL : hold->pattern, "ready", NULL, invocation->ranks);
    if (hold->condition)
        json_object_set_new(rule, "if", json_of_text(hold->condition));
    struct point point = {
        .family = HOLD_FAMILY,
        .words = text_copy(hold->words),
        .rules = json_pack("[o]", rule),
        .on_event = ignore_event,
        .free_state = free,
        .state = text_copy(hold->pattern),
    };
    append_ranks_clause(&point.words, invocation->ranks);
    const char *root = takes_subtrees ? hold->pattern : hold->root;
    const struct point *added =
        root ? add_subtree_point(session, point, root, err) : session_add_point(session, point);
    if (!added)
        return -1;
    reply_with_point(invocation, added);
    return 0;
}

static int hold(struct invocation *invocation, struct error *err)
{
    if (!*invocation->words)
        return fail(err, "name what to hold, as in `hold %s`",
                    session_model(invocation->session) == FOR_MPI ? "MPI_Send" : "write[1]");
    char *words = text_copy(invocation->words);
    struct hold wanted = {0};
    int status =
        read_hold(invocation->session, words, &wanted, err) < 0 ? -1 : add_hold(invocation, &wanted, err);
    free(wanted.pattern);
    free(wanted.root);
    free(wanted.condition);
    free(wanted.words);
    free(words);
    return status;
}

static int hold_list(struct invocation *invocation, struct error *err)
{
    return points_list(invocation, HOLD_FAMILY, err);
}

static int hold_remove(struct invocation *invocation, struct error *err)
{
    return points_remove(invocation, HOLD_FAMILY, err);
}

const struct debug_command HOLD_DEBUG_COMMAND = {
    .name = "hold",
    .usage = "NAME [under FRAGMENT] [if CONDITION]",
    .summary = "keep fragments or MPI calls from beginning",
    .details = "The rest of the job goes on, and stops when only what is held is left.\n"
               "A fragment that unfolds is held with its descendants. See `held` and `release`.\n"
               "  hold write[*]\n"
               "  hold write under solve[2]\n"
               "  hold MPI_Send if tag == 7 on 1\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = hold,
};

const struct debug_command HOLD_LIST_DEBUG_COMMAND = {
    .name = "hold list",
    .usage = "",
    .summary = "list the holds",
    .states = JOB_ANY_STATE,
    .models = FOR_ANY_MODEL,
    .run = hold_list,
};

const struct debug_command HOLD_REMOVE_DEBUG_COMMAND = {
    .name = "hold remove",
    .usage = "NUMBER...|all",
    .summary = "end holds, and release what they keep",
    .states = JOB_ANY_STATE,
    .models = FOR_ANY_MODEL,
    .run = hold_remove,
};
