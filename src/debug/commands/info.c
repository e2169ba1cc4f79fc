/* `info`: the state of each data or computation fragment that fits a name. */
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/data.h"
#include "debug/inspection/formats.h"
#include "debug/inspection/inquiry.h"
#include "debug/inspection/position.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"

enum {
    MOST_LISTED = 40,
    MOST_LISTED_NEEDS = 6
};

static const char IN_TRANSIT[] = "unknown (in transit)";

typedef const char *state_wording(const json_t *subject);

/* "and 960 more; in all 990 computed, 10 not computed" */
static void tell_rest(struct invocation *invocation, const json_t *answer, json_int_t shown,
                      state_wording *words_of)
{
    json_int_t more = inquiry_total(answer) - shown;
    if (more <= 0)
        return;
    text_append(&invocation->text, "and %lld more; in all", (long long)more);
    const char *separator = " ";
    const char *state = NULL;
    json_t *count = NULL;
    json_object_foreach (json_object_get(answer, "tally"), state, count) {
        json_t *example = json_pack("{ss}", "state", state);
        text_append(&invocation->text, "%s%lld %s", separator, (long long)json_integer_value(count),
                    words_of(example));
        json_decref(example);
        separator = ", ";
    }
    text_append(&invocation->text, "\n");
    json_object_set_new(invocation->data, "more",
                        json_integer(member_number(invocation->data, "more") + more));
}

/* Data */

static const char *data_state(const struct invocation *invocation, const json_t *datum)
{
    const char *state = member_text(datum, "state");
    if (session_model(invocation->session) == FOR_MPI)
        return "latest message";
    /* A copy has come before its home has heard of the value. */
    bool is_ahead = json_array_size(json_object_get(datum, "ranks")) > 0 && !text_equal(state, "stored") &&
                    !text_equal(state, "gone") && !invocation->ranks;
    return is_ahead ? IN_TRANSIT : datum_state_words(datum);
}

static void append_words(char **text, const char *before, char *words)
{
    text_append(text, "%s%s", before, words);
    free(words);
}

static void tell_datum(struct invocation *invocation, json_t *datum)
{
    char **text = &invocation->text;
    const char *state = data_state(invocation, datum);
    const json_t *holders = json_object_get(datum, "ranks");
    bool is_held = json_array_size(holders) > 0 && !text_equal(member_text(datum, "state"), "gone");
    text_append(text, "%s: %s", member_text(datum, "title"), state);
    if (is_held) {
        append_words(text, " = ", shown_value_words(datum, LISTED_ELEMENTS));
        append_words(text, ", on ", ranks_words(holders));
    }
    if (is_held && json_object_get(datum, "reads_left")) {
        append_words(text, ", ", count_words((size_t)member_number(datum, "reads_left"), "read"));
        text_append(text, " left");
    }
    if (json_object_get(datum, "writer"))
        append_words(text, ", written by ", computation_words(json_object_get(datum, "writer")));
    if (json_object_get(datum, "is_awaited"))
        text_append(text, ", and waited for");
    text_append(text, "\n");
    json_object_set_new(datum, "status", json_string(state));
    json_object_del(datum, "scope");
    json_array_append(json_object_get(invocation->data, "data"), datum);
}

/* These two return how many they have told, or -1. */
static int tell_data(struct invocation *invocation, const struct pattern *pattern, struct error *err)
{
    json_t *request = inquiry_request("data", pattern, MOST_LISTED);
    request_formats(invocation->session, request);
    json_t *found = data_find(invocation->session, request, invocation->ranks, err);
    if (!found)
        return -1;
    size_t place = 0;
    json_t *datum = NULL;
    json_array_foreach (json_object_get(found, "data"), place, datum)
        tell_datum(invocation, datum);
    if (place >= MOST_LISTED)
        tell_rest(invocation, found, (json_int_t)place, datum_state_words);
    json_decref(found);
    return (int)place;
}

/* Computations */

static void tell_computation(struct invocation *invocation, json_t *link, json_t *ranks)
{
    char **text = &invocation->text;
    const char *state = computation_state_words(link);
    append_words(text, "", computation_words(link));
    text_append(text, ": %s", state);
    append_words(text, ", on ", ranks_words(ranks));
    const json_t *needs = json_object_get(link, "needs");
    for (size_t i = 0; i < json_array_size(needs) && i < MOST_LISTED_NEEDS; i++)
        text_append(text, "%s%s", i ? ", " : ", waits for ", member_text(json_array_get(needs, i), "name"));
    if (json_array_size(needs) > MOST_LISTED_NEEDS)
        text_append(text, " and %zu more", json_array_size(needs) - MOST_LISTED_NEEDS);
    if (member_number(link, "times") > 1)
        text_append(text, " (%lld such)", (long long)member_number(link, "times"));
    text_append(text, "\n");
    json_object_del(link, "may_write");
    json_object_update_new(link, json_pack("{sssO}", "status", state, "ranks", ranks));
    json_array_append(json_object_get(invocation->data, "computations"), link);
}

static int tell_computations(struct invocation *invocation, const struct pattern *pattern, struct error *err)
{
    json_t *answer = inquire(invocation->session, inquiry_request("computations", pattern, MOST_LISTED),
                             invocation->ranks, err);
    if (!answer)
        return -1;
    json_int_t shown = 0;
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(answer, "items"), place, entry) {
        json_t *ranks = json_object_get(entry, "ranks");
        tell_computation(invocation, json_object_get(entry, "item"), ranks);
        json_int_t times = member_number(json_object_get(entry, "item"), "times");
        shown += (json_int_t)ranks_count(ranks) * (times > 1 ? times : 1);
    }
    tell_rest(invocation, answer, shown, computation_state_words);
    json_decref(answer);
    return (int)place;
}

/* What no rank has a record of */

static void tell_absent(struct invocation *invocation, const struct pattern *pattern, int subjects)
{
    const char *state = "unknown";
    const char *remark = ": it is not created yet, in transit, or done and forgotten";
    if (invocation->ranks) {
        remark = " there";
    } else if (session_model(invocation->session) == FOR_MPI) {
        remark = subjects & SUBJECT_DATUM ? ": the debugger has seen no such message; `watch` it"
                                          : ": no rank is at such a call";
    } else if (subjects & SUBJECT_DATUM) {
        state = inquire_activity(invocation->session).has_mail ? IN_TRANSIT : "not computed";
        remark = "";
    }
    char *name = pattern_words(pattern);
    char *typed = session_model(invocation->session) == FOR_MPI ? channel_words(pattern) : text_copy(name);
    text_append(&invocation->text, "%s: %s%s\n", typed, state, remark);
    free(typed);
    json_array_append_new(
        json_object_get(invocation->data, subjects & SUBJECT_DATUM ? "data" : "computations"),
        json_pack("{sosss[]}", "name", json_taking_text(name), "status", state, "ranks"));
}

static int tell_all(struct invocation *invocation, const struct pattern *pattern, struct error *err)
{
    int subjects = session_subjects_of(invocation->session, pattern, err);
    if (subjects < 0)
        return -1;
    json_object_update_new(invocation->data, json_pack("{s[]s[]si}", "data", "computations", "more", 0));
    int data = subjects & SUBJECT_DATUM ? tell_data(invocation, pattern, err) : 0;
    if (data < 0)
        return -1;
    int computations = subjects & SUBJECT_COMPUTATION ? tell_computations(invocation, pattern, err) : 0;
    if (computations < 0)
        return -1;
    if (data + computations == 0)
        tell_absent(invocation, pattern, subjects);
    return 0;
}

static int run(struct invocation *invocation, struct error *err)
{
    struct pattern *pattern = position_parse_pattern(invocation, invocation->words, err);
    int status = pattern ? tell_all(invocation, pattern, err) : -1;
    pattern_destroy(pattern);
    return status;
}

const struct debug_command INFO_DEBUG_COMMAND = {
    .name = "info",
    .usage = "NAME",
    .summary = "show the state of fragments, calls or channels",
    .details = "A data fragment is not computed, computed, destroyed or unknown (in transit); its value and "
               "the ranks\n"
               "that hold it are shown. A computation is not ready, and waits for the inputs that are shown, "
               "or it is\n"
               "ready, running, held, failed, done or unknown. A long list is cut, and the rest is counted.\n"
               "  info x[3][*]\n"
               "  info step[10..19] on 0-3\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = run,
    .question = &INQUIRY_QUESTION};
