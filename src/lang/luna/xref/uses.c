#include "lang/luna/xref/uses.h"

#include "base/containers.h"
#include "lang/luna/syntax/tree.h"

enum {
    LONGEST_SHAPE = 63
};

luna_shapes luna_shape_of(size_t index_count)
{
    return (luna_shapes)1 << (index_count < LONGEST_SHAPE ? index_count : LONGEST_SHAPE);
}

luna_shapes luna_shapes_after(size_t index_count, luna_shapes shapes)
{
    luna_shapes longest = luna_shape_of(LONGEST_SHAPE);
    if (index_count >= LONGEST_SHAPE)
        return shapes ? longest : 0;
    bool grows_too_long = shapes >> (LONGEST_SHAPE - index_count) != 0;
    return shapes << index_count | (grows_too_long ? longest : 0);
}

bool luna_names_fragments(const struct luna_symbol *symbol)
{
    return symbol->kind == LUNA_SYMBOL_DF || symbol->kind == LUNA_SYMBOL_NAME_PARAMETER;
}

struct luna_position luna_use_position(const struct luna_use *use)
{
    struct luna_position ref = use->ref->position;
    struct luna_position statement = use->statement->position;
    return ref.file == statement.file && ref.line == statement.line ? ref : statement;
}

static bool role_has(enum luna_role role, enum luna_effect effect)
{
    switch (effect) {
    case LUNA_READS:
        return role == LUNA_ROLE_INPUT || role == LUNA_ROLE_SIDE_INPUT;
    case LUNA_WRITES:
        return role == LUNA_ROLE_OUTPUT || role == LUNA_ROLE_LOOP_RESULT;
    case LUNA_DELETES:
        return role == LUNA_ROLE_DELETED;
    default:
        return role == LUNA_ROLE_WITHHELD || role == LUNA_ROLE_UNWANTED || role == LUNA_ROLE_LOOP_RESULT;
    }
}

luna_shapes luna_use_effect(const struct luna_uses *uses, const struct luna_use *use, enum luna_effect effect)
{
    size_t index_count = arrlenu(use->ref->operands);
    if (use->role == LUNA_ROLE_PASSED)
        return luna_shapes_after(index_count, uses->of_symbol[use->parameter->id].effects[effect]);
    return role_has(use->role, effect) ? luna_shape_of(index_count) : 0;
}

/* The uses of one statement */

struct collection {
    const struct luna_statement *statement;
    struct luna_use *uses;
    enum luna_role reading; /* the role of the fragments in an expression */
};

static bool add_if_fragment(const struct luna_expression *expression, void *context)
{
    struct collection *collection = context;
    if (luna_is_fragment(expression))
        arrput(collection->uses,
               ((struct luna_use){collection->reading, collection->statement, expression, NULL}));
    return true;
}

static void add_reads(struct collection *collection, const struct luna_expression *expression)
{
    if (expression)
        luna_walk_expression(expression->expanded, add_if_fragment, collection);
}

static void add_ref(struct collection *collection, const struct luna_expression *ref, enum luna_role role,
                    const struct luna_symbol *parameter)
{
    arrput(collection->uses, ((struct luna_use){role, collection->statement, ref->expanded, parameter}));
    FOR_EACH (index, ref->expanded->operands)
        add_reads(collection, *index);
}

static void add_arguments(struct collection *collection, const struct luna_statement *call)
{
    for (ptrdiff_t i = 0; i < arrlen(call->arguments); i++) {
        const struct luna_parameter *parameter = &call->callee->parameters[i];
        if (parameter->type != LUNA_PARAMETER_NAME)
            add_reads(collection, call->arguments[i]);
        else if (call->callee->kind == LUNA_SUB_STRUCTURED)
            add_ref(collection, call->arguments[i], LUNA_ROLE_PASSED, parameter->symbol);
        else
            add_ref(collection, call->arguments[i], LUNA_ROLE_OUTPUT, NULL);
    }
}

static enum luna_role role_in(const struct luna_rule *rule)
{
    int32_t count = 0;
    switch (rule->kind) {
    case LUNA_RULE_REQ_COUNT:
        return luna_fold_int(rule->value, &count) && count == 0 ? LUNA_ROLE_UNWANTED : LUNA_ROLE_TUNED;
    case LUNA_RULE_REQUEST:
    case LUNA_RULE_WAIT:
        return LUNA_ROLE_INPUT;
    case LUNA_RULE_REQUEST_PRELIMINARY:
        return LUNA_ROLE_SIDE_INPUT;
    case LUNA_RULE_DELETE:
        return LUNA_ROLE_DELETED;
    case LUNA_RULE_DROP:
    case LUNA_RULE_AFTERPUSH:
        return LUNA_ROLE_WITHHELD;
    default:
        return LUNA_ROLE_TUNED;
    }
}

static struct luna_use *uses_of(const struct luna_statement *statement)
{
    struct collection collection = {statement, NULL, LUNA_ROLE_INPUT};
    add_reads(&collection, statement->condition);
    add_reads(&collection, statement->first);
    add_reads(&collection, statement->last);
    add_arguments(&collection, statement);
    FOR_EACH (signal, statement->signals)
        add_ref(&collection, *signal, LUNA_ROLE_OUTPUT, NULL);

    collection.reading = LUNA_ROLE_SIDE_INPUT;
    if (statement->out)
        add_ref(&collection, statement->out, LUNA_ROLE_LOOP_RESULT, NULL);
    add_reads(&collection, statement->label);
    FOR_EACH (rule, statement->rules) {
        if ((*rule)->ref)
            add_ref(&collection, (*rule)->ref, role_in(*rule), NULL);
        add_reads(&collection, (*rule)->value);
    }
    return collection.uses;
}

/* The whole program */

static bool note_mention(const struct luna_expression *expression, void *context)
{
    struct luna_uses *uses = context;
    if (expression->symbol)
        uses->of_symbol[expression->symbol->id].is_mentioned = true;
    return true;
}

static void add_statement(struct luna_uses *uses, const struct luna_statement *statement)
{
    uses->of_statement[statement->id] = uses_of(statement);
    FOR_EACH (use, uses->of_statement[statement->id])
        arrput(uses->of_symbol[use->ref->symbol->id].uses, use);
    luna_walk_statement(statement, note_mention, uses);
    if (statement->kind == LUNA_CALL) {
        arrput(uses->of_sub[statement->parent->sub->id].calls, statement);
        arrput(uses->of_sub[statement->callee->id].callers, statement);
    }
}

/* Returns whether that is news. */
static bool take_effects(struct luna_uses *uses, const struct luna_use *use)
{
    luna_shapes *known = uses->of_symbol[use->ref->symbol->id].effects;
    bool has_grown = false;
    for (enum luna_effect effect = 0; effect < LUNA_EFFECT_COUNT; effect++) {
        luna_shapes shapes = luna_use_effect(uses, use, effect);
        has_grown |= (shapes & ~known[effect]) != 0;
        known[effect] |= shapes;
    }
    return has_grown;
}

/* Effects pass from a parameter to its arguments until nothing changes. A name's effects only grow. */
static void spread_effects(struct luna_uses *uses)
{
    size_t symbol_count = arrlenu(uses->program->symbols);
    const struct luna_use ***arguments = allocate(symbol_count, sizeof *arguments);
    unsigned *changed = NULL;
    for (ptrdiff_t id = 0; id < arrlen(uses->program->statements); id++) {
        FOR_EACH (use, uses->of_statement[id]) {
            if (use->role == LUNA_ROLE_PASSED)
                arrput(arguments[use->parameter->id], use);
            else if (take_effects(uses, use))
                arrput(changed, use->ref->symbol->id);
        }
    }
    while (arrlen(changed) > 0) {
        unsigned parameter = arrpop(changed);
        FOR_EACH (use, arguments[parameter]) {
            if (take_effects(uses, *use))
                arrput(changed, (*use)->ref->symbol->id);
        }
    }
    arrfree(changed);
    for (size_t id = 0; id < symbol_count; id++)
        arrfree(arguments[id]);
    free(arguments);
}

struct luna_uses *luna_uses_create(const struct luna_program *program)
{
    struct luna_uses *uses = NEW(struct luna_uses);
    uses->program = program;
    uses->of_statement = allocate(arrlenu(program->statements), sizeof(struct luna_use *));
    uses->of_symbol = allocate(arrlenu(program->symbols), sizeof *uses->of_symbol);
    uses->of_sub = allocate(arrlenu(program->subs), sizeof *uses->of_sub);
    FOR_EACH (statement, program->statements)
        add_statement(uses, *statement);
    FOR_EACH (sub, program->subs) {
        FOR_EACH (rule, (*sub)->rules)
            luna_walk_expression((*rule)->value, note_mention, uses);
    }
    spread_effects(uses);
    return uses;
}

void luna_uses_destroy(struct luna_uses *uses)
{
    for (ptrdiff_t id = 0; id < arrlen(uses->program->statements); id++)
        arrfree(uses->of_statement[id]);
    for (ptrdiff_t id = 0; id < arrlen(uses->program->symbols); id++)
        arrfree(uses->of_symbol[id].uses);
    for (ptrdiff_t id = 0; id < arrlen(uses->program->subs); id++) {
        arrfree(uses->of_sub[id].calls);
        arrfree(uses->of_sub[id].callers);
    }
    free(uses->of_statement);
    free(uses->of_symbol);
    free(uses->of_sub);
    free(uses);
}
