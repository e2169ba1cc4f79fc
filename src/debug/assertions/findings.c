/* What the debugger adds to a run's report: the violations of `run --assert` as findings, and gaps. */
#include "analysis/assertion_record.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "debug/assertions/forms.h"
#include "debug/session/control.h"
#include "debug/session/wording.h"
#include "source/source_text.h"

static char *printable_taking(char *text)
{
    char *printable = text_printable(text);
    free(text);
    return printable;
}

static char *member_or_null(const json_t *object, const char *key)
{
    return text_printable(json_string_value(json_object_get(object, key)));
}

static void add_location(struct finding *finding, const json_t *witness, struct source_texts *texts)
{
    const json_t *computation = json_object_get(witness, "computation");
    if (!computation)
        computation = json_object_get(json_object_get(witness, "datum"), "writer");
    if (!computation)
        return;
    struct location location = {.place = {.function = member_or_null(computation, "function"),
                                          .file = member_or_null(computation, "file"),
                                          .line = (int)member_number(computation, "line")},
                                .note = printable_taking(event_words(witness))};
    if (text_equal(member_text(computation, "role"), "mpi"))
        location.call = member_or_null(computation, "name");
    const struct source_text *text = source_texts_get(texts, member_text(computation, "file"));
    location.text = text ? source_text_excerpt(text, location.place.line) : NULL;
    rank_set_add(&location.ranks, (int)member_number(witness, "rank"));
    arrput(finding->locations, location);
}

static void add_finding(struct diagnosis *diagnosis, const struct assertion *assertion,
                        struct source_texts *texts)
{
    const json_t *first = json_array_get(assertion->first_violations, 0);
    struct finding *finding = diagnosis_add_finding(diagnosis, FINDING_ASSERTION);
    finding->count = assertion->violation_count;
    rank_set_add_all(&finding->ranks, assertion->violating_ranks);
    finding->message = printable_taking(
        text_format("`%s` does not hold: %s", assertion->point->words, member_text(first, "summary")));
    finding->fix = text_copy("run it with `parlens debug` and the same assertion, to stop at the violation.");
    const json_t *witnesses = json_object_get(first, "witnesses");
    for (size_t i = 0; i < json_array_size(witnesses); i++)
        add_location(finding, json_array_get(witnesses, i), texts);
    for (size_t i = 1; i < json_array_size(assertion->first_violations); i++) {
        char *summary = member_or_null(json_array_get(assertion->first_violations, i), "summary");
        sentences_add(&finding->notes, "Also: %s.", summary);
        free(summary);
    }
}

static void add_gap(struct diagnosis *diagnosis, const struct assertion *assertion)
{
    char *remark = assertion_remark(assertion);
    if (!remark)
        return;
    char *gap = printable_taking(text_format("the assertion `%s` %s", assertion->point->words, remark));
    sentences_add(&diagnosis->gaps, "%s", gap);
    free(gap);
    free(remark);
}

void assertions_store(struct session *session)
{
    static const char HAS_FAILED;
    struct diagnosis *diagnosis = diagnosis_create();
    diagnosis->outcome = text_copy(OUTCOME_NOT_RUN);
    struct source_texts *texts = source_texts_create();
    FOR_EACH (point, session_points(session)) {
        if (!text_equal((*point)->family, ASSERTION_FAMILY) || !(*point)->is_lasting)
            continue;
        const struct assertion *assertion = (*point)->state;
        if (assertion->violation_count > 0)
            add_finding(diagnosis, assertion, texts);
        add_gap(diagnosis, assertion);
    }
    if (session_has_dropped(session))
        sentences_add(&diagnosis->gaps, "fragments were dropped in the debugger, which may be why a data "
                                        "fragment was not written or not read");
    struct error err;
    json_t **has_failed = session_memory(session, &HAS_FAILED);
    if (assertion_record_save(diagnosis, session_facilities(session)->folder, &err) < 0 && !*has_failed) {
        tell_user("%s", err.text);
        *has_failed = json_object();
    }
    source_texts_destroy(texts);
    diagnosis_destroy(diagnosis);
}
