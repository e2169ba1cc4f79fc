/* held: what the holds keep now, and what has failed. */
#include "base/containers.h"
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"
#include "debug/steering/settling.h"
#include "debug/steering/subtrees.h"

/* Or 0. */
static unsigned point_of_rule(const struct session *session, json_int_t rule)
{
    FOR_EACH (point, session_points(session)) {
        for (size_t i = 0; i < json_array_size((*point)->rules); i++) {
            if (member_number(json_array_get((*point)->rules, i), "id") == rule)
                return (*point)->number;
        }
    }
    return 0;
}

/* Returns the COMPUTATION with "ranks", and "point" or "words". */
static json_t *reply_with_entry(struct invocation *invocation, const json_t *entry)
{
    const json_t *item = json_object_get(entry, "item");
    json_t *computation = json_copy(json_object_get(item, "computation"));
    json_object_set(computation, "ranks", json_object_get(entry, "ranks"));
    char *ranks = ranks_words(json_object_get(entry, "ranks"));
    char *words = computation_words(computation);
    if (json_object_get(item, "rule")) {
        unsigned point = point_of_rule(invocation->session, member_number(item, "rule"));
        text_append(&invocation->text, "%s: %s is held by hold %u\n", ranks, words, point);
        json_object_set_new(computation, "point", json_integer(point));
    } else {
        text_append(&invocation->text, "%s: %s has failed: %s\n", ranks, words, member_text(item, "words"));
        json_object_set(computation, "words", json_object_get(item, "words"));
    }
    free(words);
    free(ranks);
    return computation;
}

static int held(struct invocation *invocation, struct error *err)
{
    char *pattern =
        *invocation->words ? computations_named(invocation->session, invocation->words, err) : NULL;
    if (*invocation->words && !pattern)
        return -1;
    json_t *folded =
        ask_about_kept(invocation, json_pack("{sssb}", "op", "held", "subtree", true), pattern, err);
    free(pattern);
    if (!folded)
        return -1;
    json_t *computations = json_array();
    const json_t *entries = json_object_get(folded, "items");
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_array_append_new(computations, reply_with_entry(invocation, json_array_get(entries, i)));
    json_int_t more = member_number(folded, "more");
    if (more > 0)
        text_append(&invocation->text, "and %lld more\n", (long long)more);
    if (count_folded(folded) == 0)
        text_append(&invocation->text, "Nothing%s is held.\n", *invocation->words ? " of that name" : "");
    json_object_set_new(invocation->data, "computations", computations);
    json_object_set_new(invocation->data, "more", json_integer(more));
    json_decref(folded);
    return 0;
}

const struct debug_command HELD_DEBUG_COMMAND = {
    .name = "held",
    .usage = "[NAME]",
    .summary = "list what is held now, and what has failed",
    .details =
        "A fragment is held once it is ready. With a name, only those and their descendants are listed.\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = held,
};
