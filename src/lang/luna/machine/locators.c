#include "lang/luna/machine/locators.h"

#include "lang/luna/machine/evaluate.h"
#include "lang/luna/syntax/tree.h"

enum {
    MAX_HIDDEN_INDICES = 16,
    EVERY_RANK = -1
};

struct survey {
    const struct luna_body *body; /* where the expression would be worked out */
    const struct luna_symbol **variables;
    bool is_usable;
};

static const struct luna_body *outer_body(const struct luna_body *body)
{
    return body->owner ? body->owner->parent : NULL;
}

static bool encloses(const struct luna_body *outer, const struct luna_body *body)
{
    while (body && body != outer)
        body = outer_body(body);
    return body != NULL;
}

static bool survey_node(const struct luna_expression *expression, void *context)
{
    struct survey *survey = context;
    const struct luna_symbol *symbol = expression->symbol;
    if (expression->kind != LUNA_REF || symbol->kind == LUNA_SYMBOL_PATTERN)
        return true;
    if (luna_is_fragment(expression) || symbol->type != LUNA_TYPE_INT ||
        !encloses(symbol->body, survey->body))
        survey->is_usable = false;
    FOR_EACH (known, survey->variables) {
        if (*known == symbol)
            return false;
    }
    if (arrlen(survey->variables) == MAX_HIDDEN_INDICES)
        survey->is_usable = false;
    else
        arrput(survey->variables, symbol);
    return false;
}

/* If it is usable, its variables join those of the survey. */
static bool take_in(struct survey *survey, const struct luna_expression *expression)
{
    ptrdiff_t known = arrlen(survey->variables);
    survey->is_usable = true;
    luna_walk_expression(expression->expanded, survey_node, survey);
    while (!survey->is_usable && arrlen(survey->variables) > known)
        (void)arrpop(survey->variables);
    return survey->is_usable;
}

static bool find_home(const void *data, const struct parlens_flow_key *key, int64_t *rank)
{
    const struct df_code *df = data;
    FOR_EACH (home, df->homes) {
        if (home->index_count != key->index_count)
            continue;
        struct scratch scratch;
        struct scratch_mark empty = scratch_start(&scratch);
        struct frame frame = {.scratch = &scratch,
                              .slots = scratch_take(&scratch, key->index_count * sizeof *frame.slots)};
        for (size_t i = 0; i < key->index_count; i++)
            frame.slots[i].value.integer = key->indices[i];
        *rank = evaluate_int(&frame, home->rank);
        scratch_rewind(&scratch, empty);
        if (!frame.error)
            return true;
        free(frame.error);
    }
    return false;
}

static void substitute_next_index(struct translator *translator, const struct luna_symbol *symbol)
{
    struct substitution index = {symbol, variable_node(symbol, (unsigned)arrlen(translator->substitutions))};
    arrput(translator->substitutions, index);
}

static struct home_rule translate_home(const struct code *code, const struct df_code *df,
                                       const struct luna_rule *map)
{
    struct translator translator = {.code = code};
    FOR_EACH (hidden, df->hidden)
        substitute_next_index(&translator, *hidden);
    FOR_EACH (variable, map->pattern)
        substitute_next_index(&translator, *variable);
    struct home_rule home = {arrlenu(translator.substitutions), translate(&translator, map->value)};
    arrfree(translator.substitutions);
    return home;
}

static unsigned replication_step(const struct luna_symbol *df)
{
    FOR_EACH (map, df->locators) {
        int32_t every = 0;
        if ((*map)->kind != LUNA_RULE_REPLICATING_MAP || !luna_fold_int((*map)->value, &every))
            continue;
        if (every == EVERY_RANK)
            return 1;
        if (every > 0)
            return (unsigned)every;
    }
    return 0;
}

void locate_df(const struct code *code, const struct luna_symbol *df,
               struct parlens_flow_declaration *declaration)
{
    struct survey survey = {.body = df->body};
    const struct luna_rule **maps = NULL;
    FOR_EACH (map, df->locators) {
        if ((*map)->kind == LUNA_RULE_CYCLIC_MAP && take_in(&survey, (*map)->value))
            arrput(maps, *map);
    }
    struct df_code *df_code = NEW(struct df_code);
    df_code->hidden = survey.variables;
    FOR_EACH (map, maps) {
        struct home_rule home = translate_home(code, df_code, *map);
        arrput(df_code->homes, home);
    }
    arrfree(maps);
    declaration->home = df_code->homes ? find_home : NULL;
    declaration->hidden_indices = (unsigned)arrlen(df_code->hidden);
    declaration->replicate_every = replication_step(df);
    declaration->data = df_code;
}

static bool applies_to_call(const struct luna_rule *map, const struct luna_statement *call)
{
    if (map->kind != LUNA_RULE_CYCLIC_MAP || arrlen(map->pattern) != arrlen(call->label->operands))
        return false;
    if (map->statement && map->statement != call && !encloses(map->statement->body, call->parent))
        return false;
    struct survey survey = {.body = call->parent};
    bool is_usable = take_in(&survey, map->value);
    FOR_EACH (index, call->label->operands)
        is_usable = is_usable && take_in(&survey, *index);
    arrfree(survey.variables);
    return is_usable;
}

const struct node *locate_label(const struct code *code, const struct luna_statement *call)
{
    if (!call->label)
        return NULL;
    FOR_EACH (map, call->label->symbol->locators) {
        if (!applies_to_call(*map, call))
            continue;
        struct translator translator = {.code = code};
        for (ptrdiff_t i = 0; i < arrlen((*map)->pattern); i++) {
            struct substitution index = {(*map)->pattern[i],
                                         translate(&translator, call->label->operands[i])};
            arrput(translator.substitutions, index);
        }
        const struct node *rank = translate(&translator, (*map)->value);
        arrfree(translator.substitutions);
        return rank;
    }
    return NULL;
}
