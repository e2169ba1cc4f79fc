#include "debug/steering/settling.h"

#include <stdlib.h>

#include "base/text.h"
#include "debug/assertions/assertion.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/control.h"
#include "debug/session/wording.h"

json_t *ask_about_kept(const struct invocation *invocation, json_t *operation, const char *pattern,
                       struct error *err)
{
    if (pattern)
        json_object_set_new(operation, "pattern", json_of_text(pattern));
    json_object_set_new(operation, "limit", json_integer(MOST_LISTED_KEPT));
    json_t *folded = job_ask_guests(session_job(invocation->session), operation, invocation->ranks);
    if (folded_require_success(folded, err) == 0)
        return folded;
    json_decref(folded);
    return NULL;
}

size_t count_folded(const json_t *folded)
{
    size_t count = (size_t)member_number(folded, "more");
    const json_t *entries = json_object_get(folded, "items");
    for (size_t i = 0; i < json_array_size(entries); i++)
        count += ranks_count(json_object_get(json_array_get(entries, i), "ranks"));
    return count;
}

void reply_with_settled(struct invocation *invocation, const json_t *folded, const char *ending)
{
    json_t *computations = json_array();
    const json_t *entries = json_object_get(folded, "items");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *ranks = json_object_get(json_array_get(entries, i), "ranks");
        json_t *computation = json_copy(folded_item(folded, i));
        char *place = ranks_words(ranks);
        char *words = computation_words(computation);
        text_append(&invocation->text, "%s: %s %s\n", place, words, ending);
        free(words);
        free(place);
        json_object_set(computation, "ranks", ranks);
        json_array_append_new(computations, computation);
    }
    json_int_t more = member_number(folded, "more");
    if (more > 0)
        text_append(&invocation->text, "and %lld more\n", (long long)more);
    json_object_set_new(invocation->data, "computations", computations);
    json_object_set_new(invocation->data, "more", json_integer(more));
}

void record_dropping(struct session *session)
{
    session_note_dropping(session);
    assertions_store(session);
}
