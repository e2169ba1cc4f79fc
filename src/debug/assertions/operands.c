#include "debug/assertions/operands.h"

#include "base/text.h"
#include "debug/language/scanning.h"
#include "debug/language/value.h"
#include "debug/session/subject.h"
#include "debug/session/wording.h"

enum {
    MESSAGE_INDICES = 3,
    MOST_OPERANDS_OF_ASSERTION = 16
};

struct evaluation {
    const struct operands *operands;
    const json_t *events;
    struct gate_value *values; /* a vector of those to free */
};

/* These are about the first operand, unless the program has a fragment of that name. */
static bool is_ambient(const char *word)
{
    return text_equal(word, "value") || text_equal(word, "payload") || text_equal(word, "rank") ||
           word_is_index(word, &(size_t){0});
}

/* Returns 1, 0 or -1. */
static int is_operand(struct session *session, const struct pattern *name, struct error *err)
{
    if (session_model(session) == FOR_MPI)
        return text_equal(name->word, "message");
    int subjects = session_subjects_of(session, name, err);
    if (subjects > 0 && subjects & SUBJECT_DATUM)
        return 1;
    if (is_ambient(name->word))
        return 0;
    if (subjects < 0)
        return -1;
    return fail(err, "%s is a computation, which has no value; assert its order with `before`", name->word);
}

static ptrdiff_t place_among_names(struct operands *operands, const struct pattern *name, bool is_message)
{
    char *words = pattern_words(name);
    struct pattern *own = pattern_parse(words, &(struct error){0});
    free(words);
    if (is_message && arrlen(own->ranges) > MESSAGE_INDICES)
        arrsetlen(own->ranges, MESSAGE_INDICES);
    words = pattern_words(own);
    ptrdiff_t place = 0;
    for (bool is_known = false; place < arrlen(operands->names) && !is_known; place += !is_known) {
        char *known = pattern_words(operands->names[place]);
        is_known = text_equal(known, words);
        free(known);
    }
    free(words);
    if (place == arrlen(operands->names))
        arrput(operands->names, own);
    else
        pattern_destroy(own);
    return place;
}

int operands_read(struct operands *operands, struct session *session, const char *condition,
                  struct error *err)
{
    *operands = (struct operands){.expression = expression_parse(condition, err)};
    if (!operands->expression)
        return -1;
    FOR_EACH (name, expression_names(operands->expression)) {
        int is_one = is_operand(session, *name, err);
        if (is_one < 0)
            return -1;
        ptrdiff_t place = is_one ? place_among_names(operands, *name, session_model(session) == FOR_MPI) : -1;
        arrput(operands->places, place);
        if (arrlen(operands->names) > MOST_OPERANDS_OF_ASSERTION)
            return fail(err, "an assertion has at most %d names; use ranges", MOST_OPERANDS_OF_ASSERTION);
    }
    return 0;
}

void operands_free(struct operands *operands)
{
    expression_destroy(operands->expression);
    FOR_EACH (name, operands->names)
        pattern_destroy(*name);
    arrfree(operands->names);
    arrfree(operands->places);
}

static int resolve_index(const json_t *datum, size_t number, struct gate_value *value, struct error *err)
{
    int32_t *indices = subject_indices(datum, NULL);
    bool exists = number >= 1 && number <= arrlenu(indices);
    if (exists)
        *value = value_of_int(indices[number - 1]);
    arrfree(indices);
    return exists ? 0 : fail(err, "%s has no index $%zu", member_text(datum, "name"), number);
}

static int resolve(void *context, size_t place, const struct pattern *name, struct gate_value *value,
                   size_t *indices_used, struct error *err)
{
    struct evaluation *evaluation = context;
    ptrdiff_t operand = evaluation->operands->places[place];
    const json_t *event = json_array_get(evaluation->events, operand < 0 ? 0 : (size_t)operand);
    const json_t *datum = json_object_get(event, "datum");
    *indices_used = operand < 0 ? 0 : arrlenu(evaluation->operands->names[operand]->ranges);
    if (operand < 0 && !is_ambient(name->word))
        return fail(err, "%s has no meaning between two messages", name->word);
    size_t index = 0;
    if (operand < 0 && word_is_index(name->word, &index))
        return resolve_index(datum, index, value, err);
    if (operand < 0 && text_equal(name->word, "rank")) {
        *value = value_of_int(member_number(event, "rank"));
        return 0;
    }
    if (value_is_cut(json_object_get(datum, "value")))
        return fail(err, "%s is too large to be brought to the root", member_text(datum, "name"));
    *value = value_from_json(json_object_get(datum, "value"));
    arrput(evaluation->values, *value);
    return 0;
}

int operands_satisfy(const struct operands *operands, const json_t *events, struct error *err)
{
    struct evaluation evaluation = {operands, events, NULL};
    int holds = expression_holds(operands->expression, (struct expression_scope){resolve, &evaluation}, err);
    FOR_EACH (value, evaluation.values)
        value_free(value);
    arrfree(evaluation.values);
    return holds;
}
