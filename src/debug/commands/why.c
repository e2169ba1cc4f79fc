/* `why` for dataflow programs: finds the fragment that is asked about, and tells the root of its waiting. */
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/cause_words.h"
#include "debug/inspection/data.h"
#include "debug/inspection/inquiry.h"
#include "debug/inspection/position.h"
#include "debug/session/control.h"
#include "debug/session/wording.h"

/* Where the pattern fits several, one in an earlier state is explained. */
static const char *const STATES[] = {"waiting", "broken", "held", "running", "ready", "done"};

static int explain(struct invocation *invocation, struct wait_step start, struct error *err)
{
    struct root_cause cause;
    int status = root_cause_find(invocation->session, start, &cause, err);
    if (status == 0)
        status = cause_tell(invocation, &cause, err);
    root_cause_free(&cause);
    if (status == 0 && session_state(invocation->session) == JOB_RUNNING)
        text_append(&invocation->text, "The job is running, so this is not firm; `pause` it to be sure.\n");
    return status;
}

static void tell_no_wait(struct invocation *invocation, const char *code, char *sentence)
{
    text_append(&invocation->text, "%s\n", sentence);
    json_object_set_new(invocation->data, "cause", json_string(code));
    free(sentence);
}

static void tell_choice(struct invocation *invocation, json_int_t count, const char *state)
{
    if (count > 1)
        text_append(&invocation->text, "%lld fragments are %s; this is the first.\n", (long long)count,
                    state);
}

static json_t *ask_in_state(const struct invocation *invocation, const char *operation,
                            const struct pattern *pattern, const char *state, struct error *err)
{
    json_t *request = inquiry_request(operation, pattern, 1);
    json_object_update_new(
        request, json_pack("{ss*sb}", "state", state, "unfinished", state && !text_equal(state, "done")));
    if (text_equal(operation, "data"))
        return data_find(invocation->session, request, invocation->ranks, err);
    return inquire(invocation->session, request, invocation->ranks, err);
}

/* These return 1 if they have found something to tell, or else 0 or -1. */

static int explain_computation(struct invocation *invocation, const struct pattern *pattern,
                               const char *state, struct error *err)
{
    json_t *answer = ask_in_state(invocation, "computations", pattern, state, err);
    if (!answer)
        return -1;
    json_t *link = folded_item(answer, 0);
    json_object_set(link, "ranks",
                    json_object_get(json_array_get(json_object_get(answer, "items"), 0), "ranks"));
    int status = 0;
    if (link)
        tell_choice(invocation, inquiry_count(answer, state), computation_state_words(link));
    if (link && text_equal(state, "done")) {
        char *words = link_words(link);
        tell_no_wait(invocation, "done", text_format("%s is done.", words));
        free(words);
    } else if (link) {
        status = explain(invocation, (struct wait_step){.writer = link}, err);
    }
    json_decref(answer);
    return status < 0 ? -1 : link != NULL;
}

static int explain_recorded(struct invocation *invocation, const struct pattern *pattern, const char *state,
                            struct error *err)
{
    json_t *found = ask_in_state(invocation, "data", pattern, state, err);
    if (!found)
        return -1;
    json_t *datum = json_array_get(json_object_get(found, "data"), 0);
    int status = 0;
    if (datum)
        tell_choice(invocation, inquiry_count(found, member_text(datum, "state")), datum_state_words(datum));
    if (datum_is_written(datum)) {
        const json_t *writer = json_object_get(datum, "writer");
        char *words = writer ? computation_words(writer) : NULL;
        tell_no_wait(invocation, "done",
                     text_format("%s is %s%s%s.", member_text(datum, "name"), datum_state_words(datum),
                                 words ? "; it was written by " : "", words ? words : ""));
        free(words);
    } else if (datum) {
        status = explain(invocation, (struct wait_step){.datum = datum}, err);
    }
    json_decref(found);
    return status < 0 ? -1 : datum != NULL;
}

static int explain_unrecorded(struct invocation *invocation, const struct pattern *pattern, struct error *err)
{
    json_t *data = data_possible(invocation->session, pattern, err);
    if (!data)
        return -1;
    json_t *datum = json_array_get(data, 0);
    if (json_array_size(data) > 1)
        text_append(&invocation->text, "Several calls or iterations have one; this is %s.\n",
                    member_text(datum, "title"));
    int status = datum ? explain(invocation, (struct wait_step){.datum = datum}, err) : 0;
    json_decref(data);
    return status < 0 ? -1 : datum != NULL;
}

static int explain_any(struct invocation *invocation, const struct pattern *pattern, int subjects,
                       struct error *err)
{
    bool is_datum = subjects & SUBJECT_DATUM;
    int found = is_datum ? explain_recorded(invocation, pattern, "awaited", err) : 0;
    size_t state_count = pattern ? COUNT_OF(STATES) : COUNT_OF(STATES) - 1;
    for (size_t i = 0; found == 0 && subjects & SUBJECT_COMPUTATION && i < state_count; i++)
        found = explain_computation(invocation, pattern, STATES[i], err);
    if (found == 0 && is_datum)
        found = explain_recorded(invocation, pattern, NULL, err);
    if (found == 0 && is_datum && pattern_names_one(pattern))
        found = explain_unrecorded(invocation, pattern, err);
    return found;
}

static void tell_nothing_found(struct invocation *invocation, const struct pattern *pattern, int subjects)
{
    if (!pattern) {
        tell_no_wait(invocation, "none", text_copy("No fragment waits."));
        return;
    }
    char *words = pattern_words(pattern);
    const char *reason = subjects & SUBJECT_DATUM ? "nothing has written it or asked for it yet"
                                                  : "it has not been created yet, or is done and forgotten";
    tell_no_wait(invocation, "none",
                 text_format("No rank knows of %s: %s. `why` alone explains what waits now.", words, reason));
    free(words);
}

static int run(struct invocation *invocation, struct error *err)
{
    struct pattern *pattern = NULL;
    int subjects = SUBJECT_COMPUTATION;
    if (*invocation->words) {
        pattern = position_parse_pattern(invocation, invocation->words, err);
        subjects = pattern ? session_subjects_of(invocation->session, pattern, err) : -1;
    }
    int found = subjects < 0 ? -1 : explain_any(invocation, pattern, subjects, err);
    if (found == 0)
        tell_nothing_found(invocation, pattern, subjects);
    if (text_equal(member_text(invocation->data, "cause"), "unwritten") &&
        session_has_dropped(invocation->session))
        text_append(&invocation->text, "Its writer may be one that `abandon` or `skip` has dropped.\n");
    pattern_destroy(pattern);
    return found < 0 ? -1 : 0;
}

const struct debug_command WHY_DEBUG_COMMAND = {
    .name = "why",
    .usage = "[NAME]",
    .summary = "follow what a fragment waits for to its root cause",
    .details = "It goes from each fragment to the writer of an input that it lacks, across the ranks, until "
               "it comes\n"
               "to a missing writer, a destroyed value, a cycle, or a fragment that is held, has failed or "
               "can run.\n"
               "Without a name it starts at the first fragment that is not ready.\n"
               "  why sum[10]\n"
               "  why step[*]\n",
    .states = JOB_LIVE,
    .models = FOR_DATAFLOW,
    .run = run};
