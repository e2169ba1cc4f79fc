#include "debug/inspection/inquiry.h"

#include "debug/inspection/listings.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"

static json_t *answer(struct desk *desk, const json_t *body, const json_t *ranks)
{
    return listings_merge(desk_ask_guests(desk, body, ranks), (size_t)member_number(body, "most"));
}

const struct question INQUIRY_QUESTION = {"inquiry", answer, listings_reduce};

json_t *inquiry_request(const char *operation, const struct pattern *pattern, size_t most)
{
    return json_pack("{ssso*sI}", "op", operation, "pattern",
                     pattern ? json_taking_text(pattern_words(pattern)) : NULL, "most", (json_int_t)most);
}

json_t *inquire(struct session *session, json_t *request, const json_t *ranks, struct error *err)
{
    json_t *merged = job_ask(session_job(session), &INQUIRY_QUESTION, request, ranks);
    json_object_update_missing_new(merged, json_pack("{s[]s{}s[]}", "items", "tally", "answered"));
    if (member_number(merged, "more") > 0)
        fail(err, "the answer is too large to be sent; name fewer fragments, or take a slice");
    else if (folded_require_success(merged, err) == 0)
        return merged;
    json_decref(merged);
    return NULL;
}

bool inquiry_is_complete(struct session *session, const json_t *answer)
{
    return ranks_count(json_object_get(answer, "answered")) >= (size_t)job_size(session_job(session));
}

json_int_t inquiry_count(const json_t *answer, const char *name)
{
    return member_number(json_object_get(answer, "tally"), name);
}

json_int_t inquiry_total(const json_t *answer)
{
    json_int_t total = 0;
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach (json_object_get(answer, "tally"), name, count)
        total += json_integer_value(count);
    return total;
}

struct activity inquire_activity(struct session *session)
{
    json_t *folded = job_ask_guests(session_job(session), json_pack("{ss}", "op", "activity"), NULL);
    json_t *sums = json_object();
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(folded, "items"), place, entry)
        tally_merge(sums, json_object_get(entry, "item"),
                    (json_int_t)ranks_count(json_object_get(entry, "ranks")));
    struct activity activity = {.movable = member_number(sums, "ready") + member_number(sums, "running") +
                                           member_number(sums, "held") + member_number(sums, "stopped"),
                                .has_mail = member_number(sums, "sent") != member_number(sums, "received")};
    json_decref(sums);
    json_decref(folded);
    return activity;
}
