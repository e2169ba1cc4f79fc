#include "debug/assertions/existing.h"

#include "base/text.h"
#include "debug/assertions/forms.h"
#include "debug/guest/protocol.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"

enum {
    MOST_OF_A_RANK = 10000
};

json_t *existing_ask(struct assertion *assertion, json_t *request, const json_t *ranks)
{
    json_t *folded = job_ask_guests(session_job(assertion->session), request, ranks);
    struct error err;
    if (folded_require_success(folded, &err) < 0)
        assertion_admit(assertion, "could not look at what was there before it: %s", err.text);
    json_t *present = job_present_ranks(session_job(assertion->session));
    json_t *silent = ranks_without(ranks ? ranks : present, json_object_get(folded, "answered"));
    if (json_array_size(silent) > 0)
        assertion_admit(assertion, "could not look at what was there before it, as some rank did not answer");
    json_decref(silent);
    json_decref(present);
    return folded;
}

json_t *event_of_existing(const json_t *ranks, const char *member, const char *what, json_t *subject)
{
    json_t *rank = json_array_get(json_array_get(ranks, 0), 0);
    return json_pack("{s:O, s:i, s:s, s:O}", "rank", rank, "time", 0, "what", what, member, subject);
}

/* A request of guest/inquiries, whose entries become the events' `member`. */
static json_t *ask(struct assertion *assertion, json_t *request, const struct pattern *pattern,
                   const json_t *ranks, const char *member, const char *what)
{
    json_object_set_new(request, "pattern", json_taking_text(pattern_words(pattern)));
    json_object_set_new(request, "most", json_integer(MOST_OF_A_RANK));
    json_t *folded = existing_ask(assertion, request, ranks);
    json_t *events = json_array();
    size_t place = 0;
    json_t *listing = NULL;
    json_array_foreach (json_object_get(folded, "items"), place, listing) {
        const json_t *entries = json_object_get(json_object_get(listing, "item"), "entries");
        if (json_array_size(entries) >= MOST_OF_A_RANK)
            assertion_admit(assertion,
                            "has looked at only the first %d on each rank of what was there before it",
                            MOST_OF_A_RANK);
        for (size_t i = 0; i < json_array_size(entries); i++)
            json_array_append_new(events, event_of_existing(json_object_get(listing, "ranks"), member, what,
                                                            json_array_get(entries, i)));
    }
    if (member_number(folded, "more") > 0)
        assertion_admit(assertion, "could not look at all that was there before it, which is too large");
    json_decref(folded);
    return events;
}

json_t *existing_data(struct assertion *assertion, const struct pattern *pattern, const json_t *ranks,
                      bool wants_all_written)
{
    json_t *request = wants_all_written ? json_pack("{s:s}", "op", "data")
                                        : json_pack("{s:s, s:s, s:i}", "op", "data", "state", "valued",
                                                    "bytes", MOST_VALUE_BYTES);
    json_t *events = ask(assertion, request, pattern, ranks, "datum", "computed");
    for (size_t i = json_array_size(events); i > 0; i--) {
        if (text_equal(member_text(json_object_get(json_array_get(events, i - 1), "datum"), "state"),
                       "awaited"))
            json_array_remove(events, i - 1);
    }
    return events;
}

json_t *existing_computations(struct assertion *assertion, const struct pattern *pattern, const json_t *ranks)
{
    return ask(assertion, json_pack("{s:s}", "op", "computations"), pattern, ranks, "computation",
               "finished");
}
