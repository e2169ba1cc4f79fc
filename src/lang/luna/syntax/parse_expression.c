#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/operators.h"
#include "lang/luna/syntax/parser.h"
#include "lang/luna/syntax/store.h"
#include "lang/luna/syntax/tree.h"

// NOLINTBEGIN(misc-no-recursion): descend() limits the depth

static struct luna_expression *new_node(struct luna_reader *reader, enum luna_expression_kind kind,
                                        struct luna_position position)
{
    struct luna_expression *node = LUNA_NEW(reader->program, struct luna_expression);
    *node =
        (struct luna_expression){.kind = kind, .position = position, .expanded = node, .depth = 1, .size = 1};
    return node;
}

static void report_depth(struct luna_reader *reader, struct luna_position position)
{
    luna_syntax_error(reader->program, position, "the expression is nested more than %d deep",
                      LUNA_MAX_EXPRESSION_DEPTH);
}

static void add_operand(struct luna_reader *reader, struct luna_expression *node,
                        struct luna_expression *operand)
{
    LUNA_APPEND(reader->program, node->operands, operand);
    if (operand->depth >= node->depth)
        node->depth = operand->depth + 1;
    if (node->depth > LUNA_MAX_EXPRESSION_DEPTH)
        report_depth(reader, node->position);
}

static struct luna_expression *descend(struct luna_reader *reader,
                                       struct luna_expression *parse(struct luna_reader *reader))
{
    if (++reader->expression_depth > LUNA_MAX_EXPRESSION_DEPTH)
        report_depth(reader, reader->token.position);
    struct luna_expression *node =
        reader->program->errors ? new_node(reader, LUNA_INT_LITERAL, reader->token.position) : parse(reader);
    reader->expression_depth--;
    return node;
}

struct luna_expression *luna_parse_ref(struct luna_reader *reader, const char *what)
{
    struct luna_expression *ref = new_node(reader, LUNA_REF, reader->token.position);
    ref->text = luna_expect_name(reader, what).text;
    while (luna_accept(reader, "[")) {
        add_operand(reader, ref, luna_parse_expression(reader));
        if (luna_sees(reader, ","))
            luna_advise(reader->program, luna_unexpected(reader, "']' after the index"),
                        "each index has its own brackets: x[i][j]");
        luna_expect(reader, "]", "after the index");
    }
    return ref;
}

static struct luna_expression *parse_literal(struct luna_reader *reader)
{
    struct luna_expression *node = new_node(reader, LUNA_INT_LITERAL, reader->token.position);
    const struct luna_token *token = &reader->token;
    if (token->kind == LUNA_TOKEN_STRING) {
        node->kind = LUNA_STRING_LITERAL;
        node->type = LUNA_TYPE_STRING;
        node->text = token->text;
    } else if (token->kind == LUNA_TOKEN_REAL) {
        node->kind = LUNA_REAL_LITERAL;
        node->type = LUNA_TYPE_REAL;
        node->real = token->number;
    } else if (token->number <= INT32_MAX) {
        node->integer = (int32_t)token->number;
    } else {
        luna_advise(reader->program,
                    luna_syntax_error(reader->program, node->position, "this number is too large for an int"),
                    "an int is at most %d; add .0 to make it a real", INT32_MAX);
    }
    luna_take(reader);
    return node;
}

static struct luna_expression *parse_cast(struct luna_reader *reader, enum luna_type type)
{
    struct luna_expression *cast = new_node(reader, LUNA_CAST, reader->token.position);
    cast->type = type;
    luna_take(reader);
    luna_expect(reader, "(", "and a value to convert");
    add_operand(reader, cast, luna_parse_expression(reader));
    luna_expect(reader, ")", "after the value to convert");
    return cast;
}

static struct luna_expression *parse_primary(struct luna_reader *reader);

static struct luna_expression *parse_negation(struct luna_reader *reader)
{
    struct luna_expression *node = new_node(reader, LUNA_NEGATION, reader->token.position);
    luna_take(reader);
    if (reader->token.kind == LUNA_TOKEN_INT && -reader->token.number == INT32_MIN) {
        node->kind = LUNA_INT_LITERAL; /* its digits alone are too large */
        node->integer = INT32_MIN;
        luna_take(reader);
    } else {
        add_operand(reader, node, descend(reader, parse_primary));
    }
    return node;
}

static struct luna_expression *parse_read(struct luna_reader *reader)
{
    struct luna_expression *ref = luna_parse_ref(reader, "an expression");
    /* A statement cannot start with a parenthesis, so this is never the end of a condition or a bound. */
    if (luna_sees(reader, "("))
        luna_advise(
            reader->program,
            luna_syntax_error(reader->program, ref->position, "an expression cannot call '%s'", ref->text),
            "a call is a statement, and gives its result through a name parameter; a macro needs a '$'");
    return ref;
}

static struct luna_expression *parse_primary(struct luna_reader *reader)
{
    enum luna_token_kind kind = reader->token.kind;
    if (kind == LUNA_TOKEN_INT || kind == LUNA_TOKEN_REAL || kind == LUNA_TOKEN_STRING)
        return parse_literal(reader);
    if (luna_sees(reader, "-"))
        return parse_negation(reader);
    if (luna_sees(reader, "int"))
        return parse_cast(reader, LUNA_TYPE_INT);
    if (luna_sees(reader, "real"))
        return parse_cast(reader, LUNA_TYPE_REAL);
    if (luna_sees(reader, "string"))
        return parse_cast(reader, LUNA_TYPE_STRING);
    if (!luna_accept(reader, "("))
        return parse_read(reader);
    struct luna_expression *inner = luna_parse_expression(reader);
    luna_expect(reader, ")", "to close the parenthesis");
    return inner;
}

static bool sees_operator(const struct luna_reader *reader, enum luna_operator *operation)
{
    for (int i = LUNA_OR; i <= LUNA_REMAINDER && reader->token.kind == LUNA_TOKEN_PUNCTUATION; i++) {
        *operation = (enum luna_operator)i;
        if (luna_sees(reader, luna_operator_text(*operation)))
            return true;
    }
    return false;
}

static struct luna_expression *parse_binary(struct luna_reader *reader, enum luna_precedence weakest)
{
    struct luna_expression *left = parse_primary(reader);
    enum luna_operator operation = LUNA_OR;
    while (sees_operator(reader, &operation) && luna_operator_precedence(operation) >= weakest) {
        struct luna_expression *node = new_node(reader, LUNA_BINARY, reader->token.position);
        luna_take(reader);
        node->operation = operation;
        add_operand(reader, node, left);
        add_operand(reader, node, parse_binary(reader, luna_operator_precedence(operation) + 1));
        left = node;
    }
    return left;
}

/* Unlike C's, it groups to the left. */
static struct luna_expression *parse_conditional(struct luna_reader *reader)
{
    struct luna_expression *left = parse_binary(reader, LUNA_PRECEDENCE_OR);
    while (luna_accept(reader, "?")) {
        struct luna_expression *node = new_node(reader, LUNA_CONDITIONAL, reader->previous.position);
        add_operand(reader, node, left);
        add_operand(reader, node, luna_parse_expression(reader));
        luna_expect(reader, ":", "and the other value of the '?'");
        add_operand(reader, node, parse_binary(reader, LUNA_PRECEDENCE_OR));
        left = node;
    }
    return left;
}

struct luna_expression *luna_parse_expression(struct luna_reader *reader)
{
    return descend(reader, parse_conditional);
}

// NOLINTEND(misc-no-recursion)
