/* What the session knows of the program: its model, its names and its macros. */
#include <limits.h>

#include "base/spelling.h"
#include "base/text.h"
#include "debug/language/pattern.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/dispatch.h"
#include "debug/session/expansion.h"
#include "debug/session/state.h"
#include "debug/session/statements.h"
#include "debug/session/wording.h"

enum job_model session_model(const struct session *session)
{
    if (json_object_get(session->program, "kinds"))
        return text_equal(member_text(session->program, "model"), "mpi") ? FOR_MPI : FOR_DATAFLOW;
    return session->facilities->fleet->replay->tasks->ranks ? FOR_DATAFLOW : FOR_MPI;
}

/* All ranks run one program, so one is asked. */
static json_t *ask_for_program(struct session *session)
{
    json_t *present = job_present_ranks(session->job);
    json_t *program = NULL;
    if (json_array_size(present) > 0) {
        int rank = ranks_first(present);
        json_t *ranks = ranks_range(rank, rank);
        json_t *answer = job_ask_guests(session->job, json_pack("{s:s}", "op", "program"), ranks);
        program = json_incref(folded_item(answer, 0));
        json_decref(answer);
        json_decref(ranks);
    }
    json_decref(present);
    return program;
}

const json_t *session_program(struct session *session)
{
    if (json_object_get(session->program, "kinds"))
        return session->program;
    json_t *program = session->state == JOB_ENDED ? NULL : ask_for_program(session);
    if (!session->program)
        session->program = json_object();
    json_object_set_new(session->program, "model", json_string(model_word(session_model(session))));
    if (program)
        json_object_update_new(session->program, program);
    return session->program;
}

char *session_expand(struct session *session, const char *text, struct error *err)
{
    return expand(text, session->variables, session_program(session), err);
}

bool kind_fits(const struct pattern *pattern, const json_t *kind)
{
    struct gate_source source = {json_string_value(json_object_get(kind, "function")),
                                 json_string_value(json_object_get(kind, "file")),
                                 (int)member_number(kind, "line")};
    const char *label = json_string_value(json_object_get(kind, "label"));
    return pattern_fits_word(pattern, member_text(kind, "name"), &source) ||
           (label && pattern_fits_word(pattern, label, &source));
}

const json_t *first_fitting_kind(const json_t *kinds, const struct pattern *pattern)
{
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        if (kind_fits(pattern, json_array_get(kinds, i)))
            return json_array_get(kinds, i);
    }
    return NULL;
}

static int fail_at_line(const json_t *kinds, const struct pattern *pattern, struct error *err)
{
    const json_t *nearest = NULL;
    int least_distance = INT_MAX;
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        const json_t *kind = json_array_get(kinds, i);
        struct pattern moved = *pattern;
        moved.line = (int)member_number(kind, "line");
        int distance = abs(moved.line - pattern->line);
        if (moved.line > 0 && kind_fits(&moved, kind) && distance <= least_distance) {
            nearest = kind;
            least_distance = distance;
        }
    }
    if (!nearest)
        return fail(err, "the program has no statement in a file %s", pattern->file ? pattern->file : "");
    char *place = place_words(nearest);
    fail(err, "no statement begins at line %d; the nearest is at %s", pattern->line, place);
    free(place);
    return -1;
}

static void offer_names(struct guess *guess, const json_t *kinds)
{
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        guess_offer(guess, member_text(json_array_get(kinds, i), "name"));
        if (*member_text(json_array_get(kinds, i), "label"))
            guess_offer(guess, member_text(json_array_get(kinds, i), "label"));
    }
}

static int fail_at_name(const json_t *program, const struct pattern *pattern, struct error *err)
{
    struct guess guess = {.typed = pattern->word};
    offer_names(&guess, json_object_get(program, "data_kinds"));
    offer_names(&guess, json_object_get(program, "kinds"));
    if (pattern->sub && text_equal(guess.best, pattern->word))
        return fail(err, "the program has nothing named %s in a sub %s", pattern->word, pattern->sub);
    if (guess.best)
        return fail(err, "the program has nothing named %s; did you mean %s?", pattern->word, guess.best);
    if (text_equal(member_text(program, "model"), "mpi"))
        return fail(err, "the program has nothing named %s", pattern->word);
    return fail(err, "the program has no fragment named %s; for a `name` parameter, use the name in its `df`",
                pattern->word);
}

/* Lines, and the names of the program's own functions, are known only to the ranks. */
static int mpi_subjects_of(const json_t *program, const struct pattern *pattern, struct error *err)
{
    const json_t *kinds = json_object_get(program, "kinds");
    if (text_equal(pattern->word, "message"))
        return SUBJECT_DATUM;
    if (!pattern->word || !text_starts_with(pattern->word, "MPI_") || !kinds)
        return SUBJECT_COMPUTATION;
    struct pattern anywhere = *pattern;
    anywhere.sub = NULL;
    return first_fitting_kind(kinds, &anywhere) ? SUBJECT_COMPUTATION : fail_at_name(program, &anywhere, err);
}

int session_subjects_of(struct session *session, const struct pattern *pattern, struct error *err)
{
    const json_t *program = session_program(session);
    if (session_model(session) == FOR_MPI)
        return mpi_subjects_of(program, pattern, err);
    const json_t *kinds = json_object_get(program, "kinds");
    if (!kinds)
        return fail(err, "no rank has told the program's names yet");
    int subjects = first_fitting_kind(kinds, pattern) ? SUBJECT_COMPUTATION : 0;
    if (!pattern->word)
        return subjects ? subjects : fail_at_line(kinds, pattern, err);
    if (first_fitting_kind(json_object_get(program, "data_kinds"), pattern))
        subjects |= SUBJECT_DATUM;
    return subjects ? subjects : fail_at_name(program, pattern, err);
}
