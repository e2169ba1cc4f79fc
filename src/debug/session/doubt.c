#include "debug/session/doubt.h"

#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/session.h"
#include "debug/session/wording.h"

/* NULL for a channel, an MPI function, or several functions. The caller frees it. */
static char *place_named_by(const struct pattern *pattern)
{
    if (!pattern->word)
        return pattern_words(pattern);
    const char *caller = pattern->sub ? pattern->sub : pattern->word;
    bool is_caller =
        !text_equal(caller, "message") && !text_starts_with(caller, "MPI") && !strchr(caller, '*');
    return is_caller ? text_copy(caller) : NULL;
}

/* The first that the command is for, and that has a guest; or -1. */
static int rank_to_ask(const struct invocation *invocation)
{
    json_t *present = job_present_ranks(session_job(invocation->session));
    json_t *others = ranks_without(present, invocation->ranks ? invocation->ranks : present);
    json_t *able = ranks_without(present, others);
    const json_t *first = json_array_get(json_array_get(able, 0), 0);
    int rank = first ? (int)json_integer_value(first) : -1;
    json_decref(able);
    json_decref(others);
    json_decref(present);
    return rank;
}

void reply_with_doubt(struct invocation *invocation, const struct pattern *pattern)
{
    int rank = rank_to_ask(invocation);
    char *place = rank >= 0 ? place_named_by(pattern) : NULL;
    if (!place)
        return;
    json_t *ranks = ranks_range(rank, rank);
    json_t *answer =
        job_ask_guests(session_job(invocation->session),
                       json_pack("{s:s, s:o}", "op", "doubt", "pattern", json_taking_text(place)), ranks);
    const char *words = member_text(folded_item(answer, 0), "words");
    if (*words) {
        text_append(&invocation->text, "It may never be reached: on rank %d, %s.\n", rank, words);
        json_object_set_new(invocation->data, "doubt", json_string(words));
    }
    json_decref(answer);
    json_decref(ranks);
}
