#include "debug/inspection/evaluation.h"

#include "base/text.h"
#include "debug/guest/protocol.h"
#include "debug/inspection/data.h"
#include "debug/inspection/inquiry.h"
#include "debug/inspection/meanings.h"
#include "debug/language/pieces.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/value.h"
#include "debug/session/wording.h"

/* One name of data, or all the locals. */
struct source {
    const struct pattern *name; /* NULL for the locals */
    int *pieces;                /* a vector */
    json_t *answer;             /* to the operation "evaluate" */
};

struct job_evaluation {
    struct session *session;
    const char *text;
    struct evaluation_wish wish;
    struct expression *expression;
    bool has_locals;
    struct source *sources; /* a vector */
};

static json_t *entries_of(const struct source *source)
{
    return json_object_get(source->answer, "items");
}

/* Asking */

static void add_source(struct job_evaluation *evaluation, const struct pattern *name, const bool *is_chosen)
{
    struct source source = {.name = name, .pieces = expression_pieces(evaluation->expression, is_chosen)};
    if (source.pieces)
        arrput(evaluation->sources, source);
}

static int find_sources(struct job_evaluation *evaluation, struct error *err)
{
    enum meaning *meanings =
        meanings_find(evaluation->session, evaluation->expression, evaluation->wish.ranks, err);
    if (!meanings)
        return -1;
    const struct pattern *const *names = expression_names(evaluation->expression);
    bool *is_chosen = allocate(arrlenu(names) + 1, sizeof *is_chosen);
    for (ptrdiff_t i = 0; i < arrlen(names); i++) {
        is_chosen[i] = meanings[i] == MEANS_DATUM;
        add_source(evaluation, names[i], is_chosen);
        is_chosen[i] = false;
    }
    for (ptrdiff_t i = 0; i < arrlen(names); i++) {
        is_chosen[i] = meanings[i] != MEANS_DATUM;
        evaluation->has_locals |= meanings[i] == MEANS_LOCAL;
    }
    add_source(evaluation, NULL, is_chosen);
    free(is_chosen);
    free(meanings);
    return 0;
}

static int fail_without_value(struct session *session, const struct pattern *name, const json_t *ranks,
                              struct error *err)
{
    if (!name)
        return fail(err, "no rank stands where all those names have a meaning; see `locals`");
    json_t *found = data_find(session, inquiry_request("data", name, 1), NULL, err);
    if (!found)
        return -1;
    bool is_stored = inquiry_count(found, "stored") > 0;
    const char *reason = "is not computed; `why` says what it waits for";
    if (is_stored || (ranks && session_model(session) == FOR_MPI))
        reason = ranks ? "is not on those ranks" : "is in transit";
    else if (session_model(session) == FOR_MPI)
        reason = "has had no message that the debugger has seen; `watch` it first";
    else if (inquiry_count(found, "gone") > 0)
        reason = "is destroyed";
    char *words = session_model(session) == FOR_MPI ? channel_words(name) : pattern_words(name);
    fail(err, "%s %s", words, reason);
    free(words);
    json_decref(found);
    return -1;
}

static json_t *request_for(const struct job_evaluation *evaluation, const struct source *source)
{
    const struct evaluation_wish *wish = &evaluation->wish;
    bool is_final = expression_piece_is_whole(evaluation->expression, source->pieces[0]);
    size_t most_rows = wish->most_rows;
    bool may_be_many = source->name && !pattern_names_one(source->name);
    size_t most_bytes = is_final ? wish->most_bytes : MOST_VALUE_BYTES / (may_be_many ? most_rows : 1);
    json_t *pieces = json_array();
    FOR_EACH (piece, source->pieces)
        json_array_append_new(pieces, json_integer(*piece));
    json_t *request = inquiry_request("evaluate", source->name, most_rows);
    json_object_set_new(request, "expression", json_of_text(evaluation->text));
    json_object_set_new(request, "pieces", pieces);
    json_object_set_new(request, "bytes", json_integer((json_int_t)most_bytes));
    json_object_set_new(request, "whole", json_boolean(!is_final || most_bytes == MOST_VALUE_BYTES));
    json_object_set_new(request, "anywhere", json_boolean(!evaluation->has_locals));
    return request;
}

static int ask_source(struct job_evaluation *evaluation, struct source *source, struct error *err)
{
    const struct evaluation_wish *wish = &evaluation->wish;
    const json_t *ranks = source->name && evaluation->has_locals ? NULL : wish->ranks;
    source->answer = inquire(evaluation->session, request_for(evaluation, source), ranks, err);
    if (!source->answer)
        return -1;
    if (json_array_size(entries_of(source)) == 0)
        return fail_without_value(evaluation->session, source->name, ranks, err);
    return 0;
}

/* Assembling */

static void add_pieces(struct piece_value **pieces, const struct source *source, const json_t *entry)
{
    const json_t *values = json_object_get(json_object_get(entry, "item"), "values");
    for (ptrdiff_t i = 0; i < arrlen(source->pieces); i++) {
        const json_t *told = json_object_get(json_array_get(values, (size_t)i), "value");
        struct piece_value piece = {source->pieces[i], value_from_json(told), NULL};
        if (piece.value.type == GATE_UNSET)
            piece.problem = member_text(json_array_get(values, (size_t)i), "problem");
        else if (value_is_cut(told))
            piece.problem = "only the size of the block is known";
        arrput(*pieces, piece);
    }
}

/* {"value"} or {"problem"}, with the leading source at that entry. */
static json_t *assemble(const struct job_evaluation *evaluation, const struct source *leader,
                        const json_t *entry)
{
    if (leader && expression_piece_is_whole(evaluation->expression, leader->pieces[0]))
        return json_copy(json_array_get(json_object_get(json_object_get(entry, "item"), "values"), 0));
    struct piece_value *pieces = NULL;
    FOR_EACH (source, evaluation->sources)
        add_pieces(&pieces, source, source == leader ? entry : json_array_get(entries_of(source), 0));
    struct gate_value value;
    struct error err;
    json_t *row = expression_assemble(evaluation->expression, pieces, &value, &err) < 0
                      ? json_pack("{so}", "problem", json_of_text(err.text))
                      : json_pack("{so}", "value", value_to_json(&value, evaluation->wish.most_bytes));
    value_free(&value);
    FOR_EACH (piece, pieces)
        value_free(&piece->value);
    arrfree(pieces);
    return row;
}

static void add_row(const struct job_evaluation *evaluation, json_t *rows, const struct source *leader,
                    const json_t *entry)
{
    json_t *row = assemble(evaluation, leader, entry);
    const json_t *item = json_object_get(entry, "item");
    json_t *ranks = entry ? json_incref(json_object_get(entry, "ranks"))
                          : ranks_range(0, job_size(session_job(evaluation->session)) - 1);
    json_object_update_new(row,
                           json_pack("{sosO*sO*}", "ranks", ranks, "datum", json_object_get(item, "datum"),
                                     "computation", json_object_get(item, "computation")));
    if (json_array_size(rows) < evaluation->wish.most_rows)
        json_array_append(rows, row);
    json_decref(row);
}

static void name_rows(json_t *rows)
{
    json_t *data = json_array();
    size_t place = 0;
    json_t *row = NULL;
    json_array_foreach (rows, place, row)
        json_array_append(data, json_object_get(row, "datum"));
    data_give_titles(data);
    json_decref(data);
    json_array_foreach (rows, place, row) {
        json_object_set(row, "name", json_object_get(json_object_get(row, "datum"), "title"));
        if (json_object_get(row, "computation"))
            json_object_set_new(row, "name",
                                json_taking_text(computation_name(json_object_get(row, "computation"))));
    }
}

static int fail_with_two_leaders(const struct source *first, const struct source *second, struct error *err)
{
    char *first_words = pattern_words(first->name);
    char *second_words = second->name ? pattern_words(second->name) : text_copy("the variables");
    fail(err, "both %s and %s stand for several values; narrow one down, by its indices or with `on RANK`",
         first_words, second_words);
    free(first_words);
    free(second_words);
    return -1;
}

static json_t *assemble_rows(const struct job_evaluation *evaluation, struct error *err)
{
    const struct source *leader = evaluation->sources;
    FOR_EACH (source, evaluation->sources) {
        size_t count = json_array_size(entries_of(source));
        if (count > 1 && source != leader && json_array_size(entries_of(leader)) > 1) {
            fail_with_two_leaders(leader, source, err);
            return NULL;
        }
        leader = count > 1 ? source : leader;
    }
    json_t *rows = json_array();
    if (!leader)
        add_row(evaluation, rows, NULL, NULL);
    for (size_t i = 0; leader && i < json_array_size(entries_of(leader)); i++)
        add_row(evaluation, rows, leader, json_array_get(entries_of(leader), i));
    name_rows(rows);
    json_int_t more = leader ? inquiry_count(leader->answer, "entries") : 0;
    for (size_t i = 0; leader && i < json_array_size(rows); i++)
        more -= leader->name ? 1 : (json_int_t)ranks_count(json_object_get(json_array_get(rows, i), "ranks"));
    bool is_cut = json_array_size(rows) == evaluation->wish.most_rows && more > 0;
    return json_pack("{sosI}", "rows", rows, "more", is_cut ? more : 0);
}

json_t *evaluate_in_job(struct session *session, const char *text, struct evaluation_wish wish,
                        struct error *err)
{
    struct job_evaluation evaluation = {
        .session = session, .text = text, .wish = wish, .expression = expression_parse(text, err)};
    int status = evaluation.expression ? find_sources(&evaluation, err) : -1;
    for (ptrdiff_t i = 0; status == 0 && i < arrlen(evaluation.sources); i++)
        status = ask_source(&evaluation, &evaluation.sources[i], err);
    json_t *result = status == 0 ? assemble_rows(&evaluation, err) : NULL;
    FOR_EACH (source, evaluation.sources) {
        arrfree(source->pieces);
        json_decref(source->answer);
    }
    arrfree(evaluation.sources);
    expression_destroy(evaluation.expression);
    return result;
}

json_t *evaluate_to_one(struct session *session, const char *text, const json_t *ranks, struct error *err)
{
    json_t *result =
        evaluate_in_job(session, text, (struct evaluation_wish){ranks, 2, MOST_VALUE_BYTES}, err);
    if (!result)
        return NULL;
    const json_t *rows = json_object_get(result, "rows");
    const json_t *row = json_array_get(rows, 0);
    json_t *value = NULL;
    if (json_array_size(rows) > 1)
        fail(err, "the expression has several values, as `print` shows; narrow it down, or add `on RANK`");
    else if (!json_object_get(row, "value"))
        fail(err, "%s", member_text(row, "problem"));
    else if (value_is_cut(json_object_get(row, "value")))
        fail(err, "only the size of the block is known");
    else
        value = json_incref(json_object_get(row, "value"));
    json_decref(result);
    return value;
}
