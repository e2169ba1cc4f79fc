#include "debug/session/causes.h"

#include "analysis/diagnosis_json.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/control.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"
#include "report/report.h"

enum {
    MOST_SHOWN_CAUSES = 10,
    MOST_SHOWN_COMPUTATIONS = 10
};

static json_t *cause_of(const char *reason, char *text)
{
    return json_pack("{s:s, s:o}", "reason", reason, "text", json_taking_text(text));
}

json_t *cause_of_event(const char *reason, const struct point *point, const json_t *event, char *text)
{
    static const char *const KEPT[] = {"what", "computation", "datum"};
    json_t *cause = cause_of(reason, text);
    int rank = (int)member_number(event, "rank");
    json_object_set_new(cause, "ranks", ranks_range(rank, rank));
    if (point)
        json_object_set_new(cause, "point", json_integer(point->number));
    for (size_t i = 0; i < COUNT_OF(KEPT); i++) {
        if (json_object_get(event, KEPT[i]))
            json_object_set(cause, KEPT[i], json_object_get(event, KEPT[i]));
    }
    return cause;
}

json_t *cause_of_hit(const struct point *point, const json_t *event)
{
    char *words = event_words(event);
    char *text = text_format("%s %u, rank %d: %s\n", point->family, point->number,
                             (int)member_number(event, "rank"), words);
    free(words);
    append_computation_detail(&text, json_object_get(event, "computation"));
    return cause_of_event(point->family, point, event, text);
}

json_t *cause_of_failure(const struct session *session, const json_t *event)
{
    const json_t *computation = json_object_get(event, "computation");
    char *words = computation_words(computation);
    char *text = text_format("rank %d: %s has failed: %s\n", (int)member_number(event, "rank"), words,
                             member_text(event, "words"));
    free(words);
    append_computation_detail(&text, computation);
    if (session_model(session) == FOR_MPI)
        text_append(&text, "The error is fatal: `resume` or `quit` ends the job with the report.\n");
    else
        text_append(&text, "To go on, `set` its outputs and `skip` it, or name a `substitute`. "
                           "Otherwise `resume` or `quit` ends the job with the report.\n");
    return cause_of_event("failure", NULL, event, text);
}

json_t *cause_of_pause(void)
{
    return cause_of("pause", text_copy("The job is paused.\n"));
}

/* The analysis reports a deadlock only of a run that was ended for it, as this one would be without a client.
 */
static struct diagnosis *judge_hang(const struct root_facilities *facilities)
{
    struct run_stop *stop = &facilities->fleet->replay->run->stop;
    struct run_stop real = *stop;
    *stop = (struct run_stop){.reason = STOP_HANG, .time = clock_nanoseconds()};
    struct diagnosis *diagnosis = facilities->judge(facilities->supervisor);
    *stop = real;
    policy_apply(&(struct policy){0}, diagnosis);
    return diagnosis;
}

json_t *cause_of_hang(struct session *session)
{
    session->stands_at_hang = true;
    if (session->has_dropped)
        return cause_of("hang", text_copy("The job hangs, perhaps for what `abandon` or `skip` has dropped.\n"
                                          "`why` says for what, and `set` supplies a fragment.\n"));
    if (session_model(session) == FOR_DATAFLOW)
        return cause_of("hang", text_copy("The job hangs: nothing can run, and some fragments wait.\n"
                                          "`why` says for what, `set` supplies a fragment, and `quit` ends "
                                          "the job with the report.\n"));
    struct diagnosis *diagnosis = judge_hang(session->facilities);
    char *text = text_copy("The job hangs.\n");
    FOR_EACH (finding, diagnosis->findings) {
        char *words = finding_reaches(finding, FAIL_ON_ERROR) ? report_finding_text(finding) : NULL;
        text_append(&text, "%s", words ? words : "");
        free(words);
    }
    text_append(&text,
                "`where`, `queues` and `why RANK` tell more, and `quit` ends the job with the report.\n");
    json_t *cause = cause_of("hang", text);
    json_t *report = diagnosis_to_json(diagnosis);
    json_t *finding = json_array_get(json_object_get(report, "findings"), 0);
    if (finding)
        json_object_set(cause, "finding", finding);
    json_decref(report);
    diagnosis_destroy(diagnosis);
    return cause;
}

static char *standing_words(const json_t *computation)
{
    char *words = computation_words(computation);
    text_append(&words, " (%s)", computation_state_words(computation));
    return words;
}

static char *held_words(const json_t *item)
{
    return standing_words(json_object_get(item, "computation"));
}

/* Items in detail differ where their lines do not. */
static void append_briefly(char **text, const json_t *folded, item_wording *words_of)
{
    json_t *ranks_by_line = json_object();
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(folded, "items"), place, entry) {
        char *line = words_of(json_object_get(entry, "item"));
        json_object_set_new_nocheck(
            ranks_by_line, line,
            ranks_union(json_object_get(ranks_by_line, line), json_object_get(entry, "ranks")));
        free(line);
    }
    size_t count = 0;
    const char *line = NULL;
    json_object_foreach (ranks_by_line, line, entry) {
        char *ranks = ranks_words(entry);
        if (count++ < MOST_SHOWN_COMPUTATIONS)
            text_append(text, "  %s: %s\n", ranks, line);
        free(ranks);
    }
    size_t left_out = (size_t)member_number(folded, "more") +
                      (count > MOST_SHOWN_COMPUTATIONS ? count - MOST_SHOWN_COMPUTATIONS : 0);
    if (left_out > 0)
        text_append(text, "  and %zu more\n", left_out);
    json_decref(ranks_by_line);
}

void append_positions(char **text, struct session *session, const json_t *ranks)
{
    json_t *positions = job_ask_guests(session->job, json_pack("{s:s}", "op", "position"), ranks);
    append_briefly(text, positions, standing_words);
    json_decref(positions);
}

json_t *cause_of_holding(struct session *session)
{
    json_t *held = job_ask_guests(
        session->job, json_pack("{s:s, s:i}", "op", "held", "limit", MOST_SHOWN_COMPUTATIONS), NULL);
    char *text = NULL;
    if (folded_item(held, 0)) {
        text_append(&text, "Only what is held could go on:\n");
        append_briefly(&text, held, held_words);
        text_append(&text, "`release` lets it.\n");
    } else {
        text_append(&text, "Only the paused ranks could go on; `resume` lets them.\n");
    }
    json_decref(held);
    return cause_of("held", text);
}

bool cause_failure_stands(struct session *session)
{
    if (!session->has_failure)
        return false;
    json_t *held = job_ask_guests(session->job, json_pack("{s:s}", "op", "held"), NULL);
    bool stands = false;
    for (size_t i = 0; folded_item(held, i); i++)
        stands |= !json_object_get(folded_item(held, i), "rule");
    json_decref(held);
    return stands;
}

void causes_add(json_t *causes, json_t *cause)
{
    size_t place = 0;
    json_t *known = NULL;
    json_array_foreach (causes, place, known) {
        if (json_equal(known, cause)) {
            json_decref(cause);
            return;
        }
    }
    json_array_append_new(causes, cause);
}

char *causes_words(const json_t *causes)
{
    char *text = NULL;
    size_t count = json_array_size(causes);
    for (size_t i = 0; i < count && i < MOST_SHOWN_CAUSES; i++) {
        const char *words = member_text(json_array_get(causes, i), "text");
        text_append(&text, "%s%s", words, *words && words[strlen(words) - 1] != '\n' ? "\n" : "");
    }
    if (count > MOST_SHOWN_CAUSES)
        text_append(&text, "and %zu more at the same time\n", count - MOST_SHOWN_CAUSES);
    return text;
}
