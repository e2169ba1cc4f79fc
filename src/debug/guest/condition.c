#include "debug/guest/condition.h"

#include "base/text.h"
#include "debug/language/expression.h"
#include "debug/language/scanning.h"
#include "debug/language/value.h"

enum meaning_kind {
    MEANS_PART,
    MEANS_VALUE,
    MEANS_INDEX,
    MEANS_RANK
};

struct meaning {
    enum meaning_kind kind;
    size_t index; /* from 1 */
};

struct condition {
    struct expression *expression;
    struct meaning *meanings; /* a vector, by the place of the name */
};

struct evaluation {
    const struct condition *condition;
    struct gate *gate;
    const struct gate_event *event;
    const struct gate_name *subject;
    struct gate_value *copies; /* a vector: a part's bytes are lent only to its visitor */
};

struct part_search {
    const struct pattern *name;
    bool is_found;
    struct gate_value value;
    size_t indices_used;
};

static struct meaning meaning_of(const char *word)
{
    if (text_equal(word, "value") || text_equal(word, "payload"))
        return (struct meaning){.kind = MEANS_VALUE};
    if (text_equal(word, "rank"))
        return (struct meaning){.kind = MEANS_RANK};
    size_t index = 0;
    if (word_is_index(word, &index))
        return (struct meaning){.kind = MEANS_INDEX, .index = index};
    return (struct meaning){.kind = MEANS_PART};
}

struct condition *condition_create(const char *text, struct error *err)
{
    struct expression *expression = expression_parse(text, err);
    if (!expression)
        return NULL;
    struct condition *condition = NEW(struct condition);
    condition->expression = expression;
    const struct pattern *const *names = expression_names(expression);
    for (ptrdiff_t i = 0; i < arrlen(names); i++)
        arrput(condition->meanings, meaning_of(names[i]->word));
    return condition;
}

void condition_destroy(struct condition *condition)
{
    if (!condition)
        return;
    expression_destroy(condition->expression);
    arrfree(condition->meanings);
    free(condition);
}

/* The name's indices beyond the datum's own are into its block. */
static bool names_datum(const struct pattern *name, const struct gate_datum *datum, size_t *indices_used)
{
    size_t given = arrlenu(name->ranges);
    if (!text_equal(name->word, datum->name.word) || (given < datum->name.index_count && !name->is_open))
        return false;
    size_t used = given < datum->name.index_count ? given : datum->name.index_count;
    for (size_t i = 0; i < used; i++) {
        if (datum->name.indices[i] < name->ranges[i].first || datum->name.indices[i] > name->ranges[i].last)
            return false;
    }
    *indices_used = used;
    return true;
}

static bool has_bytes(const struct gate_value *value)
{
    return value->type == GATE_STRING || value->type == GATE_BLOCK;
}

static void consider_part(void *context, const struct gate_part *part)
{
    struct part_search *search = context;
    if (search->is_found && search->value.type != GATE_UNSET)
        return;
    bool is_variable = part->kind == PART_VARIABLE;
    if (part->word && strcmp(part->word, search->name->word) == 0)
        search->indices_used = 0;
    else if (is_variable || !names_datum(search->name, part->datum, &search->indices_used))
        return;
    const struct gate_value *value = is_variable ? &part->value : &part->datum->value;
    search->is_found = true;
    search->value = has_bytes(value) ? value_copy(value) : *value;
}

static int refuse(const struct pattern *name, const char *reason, struct error *err)
{
    char *words = pattern_words(name);
    fail(err, "%s %s", words, reason);
    free(words);
    return -1;
}

static int resolve_part(struct evaluation *evaluation, const struct pattern *name, struct gate_value *value,
                        size_t *indices_used, struct error *err)
{
    struct gate *gate = evaluation->gate;
    const struct gate_computation *computation = evaluation->event->computation;
    struct part_search search = {.name = name};
    if (computation && name->word) {
        if (gate->services->visit_variable)
            gate->services->visit_variable(gate, computation, name->word, consider_part, &search);
        else
            gate->services->visit_parts(gate, computation, 1U << PART_VARIABLE, consider_part, &search);
        if (search.value.type == GATE_UNSET)
            gate->services->visit_parts(gate, computation, 1U << PART_INPUT | 1U << PART_OUTPUT,
                                        consider_part, &search);
    }
    if (!search.is_found)
        return refuse(name, "is no variable, input or output there", err);
    if (search.value.type == GATE_UNSET)
        return refuse(name, "has no value yet at that moment", err);
    if (has_bytes(&search.value))
        arrput(evaluation->copies, search.value);
    *value = search.value;
    *indices_used = search.indices_used;
    return 0;
}

static int resolve(void *context, size_t place, const struct pattern *name, struct gate_value *value,
                   size_t *indices_used, struct error *err)
{
    struct evaluation *evaluation = context;
    struct meaning meaning = evaluation->condition->meanings[place];
    const struct gate_datum *datum = evaluation->event->datum;
    *indices_used = 0;
    /* A program may well call its data `rank` or `value`. */
    if (datum && names_datum(name, datum, indices_used))
        meaning.kind = MEANS_VALUE;
    if (meaning.kind == MEANS_INDEX) {
        const struct gate_name *subject = evaluation->subject;
        if (meaning.index == 0 || meaning.index > subject->index_count)
            return fail(err, "%s has no index $%zu", subject->word, meaning.index);
        *value = (struct gate_value){.type = GATE_INT, .integer = subject->indices[meaning.index - 1]};
        return 0;
    }
    if (meaning.kind == MEANS_RANK) {
        *value = (struct gate_value){.type = GATE_INT, .integer = evaluation->gate->rank};
        return 0;
    }
    if (!datum || meaning.kind != MEANS_VALUE)
        return resolve_part(evaluation, name, value, indices_used, err);
    *value = datum->value;
    return value->type == GATE_UNSET ? refuse(name, "has no value at that moment", err) : 0;
}

int condition_holds(const struct condition *condition, struct gate *gate, const struct gate_event *event,
                    const struct gate_name *subject, struct error *err)
{
    struct evaluation evaluation = {condition, gate, event, subject, NULL};
    int holds = expression_holds(condition->expression, (struct expression_scope){resolve, &evaluation}, err);
    FOR_EACH (copy, evaluation.copies)
        value_free(copy);
    arrfree(evaluation.copies);
    return holds;
}
