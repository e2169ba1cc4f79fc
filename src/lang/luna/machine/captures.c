#include "lang/luna/machine/captures.h"

#include "lang/luna/machine/translate.h"

struct needs {
    const struct luna_symbol **symbols; /* with repetitions */
};

/* An input needs no variable: its key was worked out when it was asked for. */
// NOLINTNEXTLINE(misc-no-recursion): the front end limits the depth of expressions
static void need_node(struct needs *needs, const struct node *node)
{
    if (!node)
        return;
    if (node->kind == NODE_INT_VARIABLE || node->kind == NODE_VARIABLE)
        arrput(needs->symbols, node->variable);
    for (unsigned i = 0; i < node_arity(node); i++)
        need_node(needs, node->operands[i]);
}

static void need_key(struct needs *needs, const struct key_code *key)
{
    arrput(needs->symbols, key->source->symbol);
    FOR_EACH (index, key->indices)
        need_node(needs, *index);
}

static void need_launch(struct needs *needs, const struct step *step, unsigned first_stage)
{
    FOR_EACH (read, step->reads) {
        if ((*read)->stage >= first_stage)
            need_key(needs, &(*read)->key);
    }
    FOR_EACH (output, step->outputs) {
        need_key(needs, &output->key);
        FOR_EACH (publication, output->publications) {
            if (publication->key)
                need_key(needs, publication->key);
        }
    }
    need_node(needs, step->rank);
}

static void need_start(struct needs *needs, const struct step *step)
{
    need_launch(needs, step, 0);
    FOR_EACH (capture, step->captures)
        arrput(needs->symbols, capture->symbol);
}

static void need_publication(struct needs *needs, const struct output *output)
{
    FOR_EACH (publication, output->publications) {
        need_node(needs, publication->count);
        if (publication->key) {
            need_key(needs, publication->key);
            need_key(needs, &output->key);
        }
    }
}

static void need_performance(struct needs *needs, const struct step *step)
{
    FOR_EACH (argument, step->arguments) {
        need_node(needs, argument->value);
        if (argument->name.source)
            need_key(needs, &argument->name);
    }
    FOR_EACH (output, step->outputs)
        need_publication(needs, output);
    FOR_EACH (deletion, step->deletions)
        need_key(needs, deletion);
    need_node(needs, step->condition);
    need_node(needs, step->first);
    need_node(needs, step->last);
    FOR_EACH (inner, step->body.steps)
        need_start(needs, *inner);
    if (step->next)
        need_start(needs, step->next);
}

/* A debugger finds the counters in the fragment's ancestry. */
static void need_label(struct needs *needs, const struct step *step)
{
    struct needs all = {0};
    FOR_EACH (index, step->label_indices)
        need_node(&all, *index);
    FOR_EACH (symbol, all.symbols) {
        if ((*symbol)->kind != LUNA_SYMBOL_COUNTER)
            arrput(needs->symbols, *symbol);
    }
    arrfree(all.symbols);
}

static bool is_declared_outside(const struct luna_symbol *symbol, const struct luna_statement *statement)
{
    const struct luna_body *body = statement->parent;
    while (body != symbol->body && body->owner)
        body = body->owner->parent;
    return body == symbol->body;
}

static enum capture_kind capture_kind(const struct luna_symbol *symbol)
{
    if (symbol->kind == LUNA_SYMBOL_DF)
        return CAPTURE_DF;
    if (symbol->kind == LUNA_SYMBOL_NAME_PARAMETER)
        return CAPTURE_NAME;
    return symbol->type == LUNA_TYPE_INT ? CAPTURE_INT : CAPTURE_OPERAND;
}

static int compare_ids(const void *first, const void *second)
{
    unsigned left = (*(const struct luna_symbol *const *)first)->id;
    unsigned right = (*(const struct luna_symbol *const *)second)->id;
    return (left > right) - (left < right);
}

void find_captures(const struct code *code, struct step *step)
{
    struct needs needs = {0};
    need_performance(&needs, step);
    need_label(&needs, step);
    if (step->type == STEP_TEST)
        need_launch(&needs, step, 0);
    else if (step->last_stage > 0)
        need_launch(&needs, step, 1);
    if (!needs.symbols)
        return;
    qsort(needs.symbols, arrlenu(needs.symbols), sizeof(const struct luna_symbol *), compare_ids);
    const struct luna_symbol *previous = NULL;
    FOR_EACH (needed, needs.symbols) {
        const struct luna_symbol *symbol = *needed;
        if (symbol != previous && is_declared_outside(symbol, step->statement)) {
            struct capture capture = {capture_kind(symbol), code->slots[symbol->id],
                                      code->declaration_ids[symbol->id], symbol};
            arrput(step->captures, capture);
        }
        previous = symbol;
    }
    arrfree(needs.symbols);
}
