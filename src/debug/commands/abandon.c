/* abandon: drops fragments with their descendants, both those that exist and those still to come. */
#include <stdlib.h>

#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"
#include "debug/steering/clauses.h"
#include "debug/steering/settling.h"
#include "debug/steering/subtrees.h"

static const char FAMILY[] = "abandonment";

static size_t count_dropped(struct session *session, const struct point *point)
{
    json_int_t rule = member_number(json_array_get(point->rules, 0), "id");
    json_t *counts = job_ask_guests(session_job(session), json_pack("{ss}", "op", "counts"), NULL);
    const json_t *entries = json_object_get(counts, "items");
    size_t dropped = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        size_t ranks = ranks_count(json_object_get(json_array_get(entries, i), "ranks"));
        if (member_number(folded_item(counts, i), "rule") == rule)
            dropped += ranks * (size_t)member_number(folded_item(counts, i), "count");
    }
    json_decref(counts);
    return dropped;
}

static const struct point *add_abandonment(struct invocation *invocation, const char *root, struct error *err)
{
    struct session *session = invocation->session;
    bool has_subtrees = may_unfold(session, root);
    /* A fragment is created on its parent's rank, which need not be its own. */
    const char *early_event = invocation->ranks ? NULL : "created";
    json_t *rule =
        computation_rule("drop", has_subtrees ? NULL : root, "ready", early_event, invocation->ranks);
    struct point point = {.family = FAMILY, .words = text_copy(root), .rules = json_pack("[o]", rule)};
    append_ranks_clause(&point.words, invocation->ranks);
    return has_subtrees ? add_subtree_point(session, point, root, err) : session_add_point(session, point);
}

static int abandon(struct invocation *invocation, struct error *err)
{
    if (!*invocation->words)
        return fail(err, "name the fragment to drop, as in `abandon solve[1]`");
    char *root = computations_named(invocation->session, invocation->words, err);
    const struct point *point = root ? add_abandonment(invocation, root, err) : NULL;
    free(root);
    if (!point)
        return -1;
    record_dropping(invocation->session);
    reply_with_point(invocation, point);
    size_t dropped = count_dropped(invocation->session, point);
    char *count = count_words(dropped, "fragment");
    text_append(&invocation->text, "%s dropped so far; whatever reads their outputs will wait for `set`.\n",
                count);
    free(count);
    json_object_set_new(invocation->data, "dropped", json_integer((json_int_t)dropped));
    return 0;
}

const struct debug_command ABANDON_DEBUG_COMMAND = {
    .name = "abandon",
    .usage = "FRAGMENT",
    .summary = "drop a fragment and its descendants, so that they never run",
    .details = "It holds for those that are created later too. One that is running finishes.\n"
               "Supply what they would have written with `set`.\n"
               "  abandon solve[1]\n",
    .states = JOB_LIVE,
    .models = FOR_DATAFLOW,
    .run = abandon,
};

const struct debug_command ABANDON_LIST_DEBUG_COMMAND = {LISTS_POINTS(FAMILY), .name = "abandon list",
                                                         .summary = "list what is abandoned",
                                                         .models = FOR_DATAFLOW};

const struct debug_command ABANDON_REMOVE_DEBUG_COMMAND = {REMOVES_POINTS(FAMILY), .name = "abandon remove",
                                                           .summary = "drop no more such fragments",
                                                           .models = FOR_DATAFLOW};
