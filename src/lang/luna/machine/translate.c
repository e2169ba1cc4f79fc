#include "lang/luna/machine/translate.h"

#include "lang/luna/machine/evaluate.h"
#include "lang/luna/syntax/tree.h"

/* The runtime reads a repeated key once in any case, so the search for a repetition may be cut short. */
enum {
    MAX_READS_SEARCHED = 256
};

const struct node *constant_node(struct operand value)
{
    struct node *node = NEW(struct node);
    *node = (struct node){.kind = NODE_CONSTANT, .constant = value};
    return node;
}

const struct node *variable_node(const struct luna_symbol *symbol, unsigned slot)
{
    struct node *node = NEW(struct node);
    node->kind = symbol->type == LUNA_TYPE_INT ? NODE_INT_VARIABLE : NODE_VARIABLE;
    node->variable = symbol;
    node->slot = slot;
    return node;
}

unsigned node_arity(const struct node *node)
{
    if (node->kind == NODE_CONDITIONAL)
        return 3;
    if (node->kind == NODE_BINARY)
        return 2;
    return node->kind == NODE_NEGATION || node->kind == NODE_CAST;
}

static bool is_int_constant(const struct node *node)
{
    return node->kind == NODE_CONSTANT && node->constant.type == PARLENS_FLOW_INT;
}

static void fold_constants(struct node *node)
{
    for (unsigned i = 0; i < node_arity(node); i++) {
        if (!is_int_constant(node->operands[i]))
            return;
    }
    if (node->type != LUNA_TYPE_INT)
        return;
    struct frame frame = {0};
    struct operand value = evaluate(&frame, node);
    if (!frame.error) {
        node->kind = NODE_CONSTANT;
        node->constant = value;
    }
    free(frame.error);
}

static void fold_offset(struct node *node)
{
    const struct node *left = node->operands[0];
    const struct node *right = node->operands[1];
    if (left->kind != NODE_INT_VARIABLE || !is_int_constant(right))
        return;
    int64_t offset =
        node->operation == LUNA_ADD ? right->constant.integer : -(int64_t)right->constant.integer;
    node->kind = NODE_INT_VARIABLE;
    node->slot = left->slot;
    node->variable = left->variable;
    node->constant = int_operand((int32_t)(left->constant.integer + offset));
}

bool is_same_key(const struct luna_expression *first, const struct luna_expression *second)
{
    if (first->symbol != second->symbol || arrlen(first->operands) != arrlen(second->operands))
        return false;
    for (ptrdiff_t i = 0; i < arrlen(first->operands); i++) {
        int32_t left = 0;
        int32_t right = 0;
        if (!luna_expressions_equal(first->operands[i], second->operands[i]) &&
            !(luna_fold_int(first->operands[i], &left) && luna_fold_int(second->operands[i], &right) &&
              left == right))
            return false;
    }
    return true;
}

// NOLINTBEGIN(misc-no-recursion): the front end limits the depth of expressions

unsigned stage_of_node(const struct node *node)
{
    if (node->kind == NODE_INPUT) {
        node->read->is_addressing = true;
        return node->read->stage + 1;
    }
    unsigned stage = 0;
    for (unsigned i = 0; i < node_arity(node); i++) {
        unsigned own = stage_of_node(node->operands[i]);
        stage = own > stage ? own : stage;
    }
    return stage;
}

unsigned stage_of_key(const struct key_code *key)
{
    unsigned stage = 0;
    FOR_EACH (index, key->indices) {
        unsigned own = stage_of_node(*index);
        stage = own > stage ? own : stage;
    }
    return stage;
}

struct key_code translate_key(struct translator *translator, const struct luna_expression *ref)
{
    const struct code *code = translator->code;
    ref = ref->expanded;
    struct key_code key = {.source = ref, .slot = code->slots[ref->symbol->id]};
    if (ref->symbol->kind == LUNA_SYMBOL_DF) {
        const struct df_code *df = code->declarations[code->declaration_ids[ref->symbol->id]].data;
        FOR_EACH (hidden, df->hidden)
            arrput(key.indices, variable_node(*hidden, code->slots[(*hidden)->id]));
    }
    FOR_EACH (index, ref->operands) {
        const struct node *node = translate(translator, *index);
        arrput(key.indices, node);
    }
    key.index_count = (unsigned)arrlen(key.indices);
    return key;
}

static struct read *find_or_add_read(struct translator *translator, const struct luna_expression *ref)
{
    for (ptrdiff_t i = 0; i < arrlen(translator->reads) && i < MAX_READS_SEARCHED; i++) {
        if (luna_expressions_equal(translator->reads[i]->key.source, ref))
            return translator->reads[i];
    }
    /* Its key is needed before anything is written. */
    const struct output *written = translator->written;
    translator->written = NULL;
    struct read *read = NEW(struct read);
    read->key = translate_key(translator, ref);
    translator->written = written;
    read->stage = stage_of_key(&read->key);
    arrput(translator->reads, read);
    return read;
}

static struct node translate_ref(struct translator *translator, const struct luna_expression *ref)
{
    FOR_EACH (output, translator->written) {
        if (is_same_key(output->key.source, ref))
            return (struct node){.kind = NODE_OUTPUT, .parameter = output->parameter};
    }
    if (luna_is_fragment(ref))
        return (struct node){.kind = NODE_INPUT, .read = find_or_add_read(translator, ref)};
    return (struct node){.kind = ref->symbol->type == LUNA_TYPE_INT ? NODE_INT_VARIABLE : NODE_VARIABLE,
                         .variable = ref->symbol,
                         .slot = translator->code->slots[ref->symbol->id]};
}

static void translate_operation(struct translator *translator, struct node *node)
{
    static const enum node_kind KINDS[] = {[LUNA_NEGATION] = NODE_NEGATION,
                                           [LUNA_CAST] = NODE_CAST,
                                           [LUNA_BINARY] = NODE_BINARY,
                                           [LUNA_CONDITIONAL] = NODE_CONDITIONAL};
    const struct luna_expression *source = node->source;
    node->kind = KINDS[source->kind];
    node->operation = source->operation;
    for (unsigned i = 0; i < node_arity(node); i++)
        node->operands[i] = translate(translator, source->operands[i]);
    fold_constants(node);
    if (node->kind != NODE_BINARY)
        return;
    const struct node *right = node->operands[1];
    if (node->operation == LUNA_ADD || node->operation == LUNA_SUBTRACT)
        fold_offset(node);
    else if (node->operation == LUNA_DIVIDE || node->operation == LUNA_REMAINDER)
        translator->may_divide_by_zero |= !is_int_constant(right) || right->constant.integer == 0;
}

const struct node *translate(struct translator *translator, const struct luna_expression *expression)
{
    expression = expression->expanded;
    FOR_EACH (substitution, translator->substitutions) {
        if (expression->kind == LUNA_REF && substitution->symbol == expression->symbol)
            return substitution->node;
    }
    struct node *node = NEW(struct node);
    if (expression->kind == LUNA_REF)
        *node = translate_ref(translator, expression);
    node->type = expression->type;
    node->source = expression;
    if (expression->kind == LUNA_INT_LITERAL)
        node->constant = int_operand(expression->integer);
    else if (expression->kind == LUNA_REAL_LITERAL)
        node->constant = real_operand(expression->real);
    else if (expression->kind == LUNA_STRING_LITERAL)
        node->constant = string_operand(expression->text);
    else if (expression->kind != LUNA_REF)
        translate_operation(translator, node);
    return node;
}

// NOLINTEND(misc-no-recursion)
