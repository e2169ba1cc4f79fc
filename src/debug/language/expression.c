/* Reads expressions. Each function returns the place of the node that it has read, or NO_NODE. */
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>

#include "base/text.h"
#include "debug/language/expression_tree.h"
#include "debug/language/scanning.h"
#include "debug/language/value.h"

enum {
    MOST_DEPTH = 200,
    MOST_NODES = 200000,
    MOST_NAMES = 256,
    DECIMAL = 10,
    HEX_BASE = 16
};

struct reader {
    const char *text;
    struct expression *expression;
    int depth;
    struct error *err;
};

/* Longer tokens come before their beginnings. */
static const struct binary_operator {
    const char *token;
    int precedence;
    enum operation operation;
} BINARY_OPERATORS[] = {{"||", 1, OP_OR},       {"&&", 2, OP_AND},        {"|", 3, OP_BIT_OR},
                        {"^", 4, OP_BIT_XOR},   {"&", 5, OP_BIT_AND},     {"==", 6, OP_EQUAL},
                        {"!=", 6, OP_UNEQUAL},  {"<<", 8, OP_SHIFT_LEFT}, {">>", 8, OP_SHIFT_RIGHT},
                        {"<=", 7, OP_AT_MOST},  {">=", 7, OP_AT_LEAST},   {"<", 7, OP_LESS},
                        {">", 7, OP_GREATER},   {"+", 9, OP_ADD},         {"-", 9, OP_SUBTRACT},
                        {"*", 10, OP_MULTIPLY}, {"/", 10, OP_DIVIDE},     {"%", 10, OP_REMAINDER}};

static const struct function {
    const char *name;
    enum operation of_one;
    enum operation of_two; /* OP_CONSTANT if it takes only one */
} FUNCTIONS[] = {{"abs", OP_ABS, OP_CONSTANT},   {"isnan", OP_ISNAN, OP_CONSTANT},
                 {"size", OP_SIZE, OP_CONSTANT}, {"count", OP_COUNT, OP_CONSTANT},
                 {"min", OP_LEAST, OP_MIN},      {"max", OP_GREATEST, OP_MAX},
                 {"sum", OP_SUM, OP_CONSTANT}};

static struct expression_node *node_at(const struct reader *reader, int place)
{
    return &reader->expression->nodes[place];
}

static int fail_too_deep(const struct reader *reader)
{
    return fail(reader->err, "the expression is more than %d operations deep; split it", MOST_DEPTH);
}

static int stand_on(const struct reader *reader, int place, int operand)
{
    if (operand != NO_NODE && node_at(reader, operand)->height >= node_at(reader, place)->height)
        node_at(reader, place)->height = node_at(reader, operand)->height + 1;
    return node_at(reader, place)->height > MOST_DEPTH ? fail_too_deep(reader) : place;
}

static int add_node(struct reader *reader, enum operation operation, int first, int second, int third)
{
    int place = (int)arrlen(reader->expression->nodes);
    if (place == MOST_NODES)
        return fail(reader->err, "the expression has more than %d parts", MOST_NODES);
    struct expression_node node = {.operation = operation, .operands = {first, second, third}};
    arrput(reader->expression->nodes, node);
    for (int i = 0; i < MOST_OPERANDS && place != NO_NODE; i++)
        place = stand_on(reader, place, node.operands[i]);
    return place;
}

static int add_unary(struct reader *reader, enum operation operation, int operand)
{
    return operand == NO_NODE ? NO_NODE : add_node(reader, operation, operand, NO_NODE, NO_NODE);
}

static int add_binary(struct reader *reader, enum operation operation, int left, int right)
{
    return right == NO_NODE ? NO_NODE : add_node(reader, operation, left, right, NO_NODE);
}

/* Takes the value. */
static int add_constant(struct reader *reader, struct gate_value value)
{
    int place = add_node(reader, OP_CONSTANT, NO_NODE, NO_NODE, NO_NODE);
    if (place == NO_NODE)
        value_free(&value);
    else
        node_at(reader, place)->constant = value;
    return place;
}

static int close_with(struct reader *reader, const char *token, int place)
{
    if (place == NO_NODE || take_token(&reader->text, token))
        return place;
    return fail_expecting(token, reader->text, reader->err);
}

/* The program around a guest may have chosen a locale with a decimal comma. */
static double read_real(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double real = strtod_l(text, end, plain);
    freelocale(plain);
    return real;
}

static int read_number(struct reader *reader)
{
    const char *start = reader->text;
    bool is_hex = text_starts_with(start, "0x") || text_starts_with(start, "0X");
    char *end = NULL;
    errno = 0;
    struct gate_value value = value_of_int((int64_t)strtoull(start, &end, is_hex ? HEX_BASE : DECIMAL));
    if (!is_hex && ((end[0] == '.' && end[1] != '.') || end[0] == 'e' || end[0] == 'E'))
        value = value_of_real(read_real(start, &end));
    else if (errno)
        return fail_expecting("an int that fits into 64 bits", start, reader->err);
    if (word_length(end, false) > 0)
        return fail_expecting("a number", start, reader->err);
    reader->text = end;
    return add_constant(reader, value);
}

static int read_string(struct reader *reader)
{
    const char *start = reader->text;
    struct gate_value value = {.type = GATE_STRING};
    value.bytes = read_quoted(&reader->text, &value.size, reader->err);
    if (!value.bytes)
        return NO_NODE;
    if (*start == '"')
        return add_constant(reader, value);
    int place = value.size == 1
                    ? add_constant(reader, element_at(&value, 0))
                    : fail_expecting("one character, or a string in double quotes,", start, reader->err);
    value_free(&value);
    return place;
}

static bool same_names(const struct pattern *first, const struct pattern *second)
{
    size_t count = arrlenu(first->ranges);
    return text_equal(first->word, second->word) && text_equal(first->sub, second->sub) &&
           first->has_instance == second->has_instance && first->instance == second->instance &&
           first->is_open == second->is_open && count == arrlenu(second->ranges) &&
           (count == 0 || memcmp(first->ranges, second->ranges, count * sizeof *first->ranges) == 0);
}

static int read_name(struct reader *reader)
{
    struct pattern *name = pattern_read_operand(&reader->text, reader->err);
    if (!name)
        return NO_NODE;
    struct expression *expression = reader->expression;
    size_t known = 0;
    while (known < arrlenu(expression->names) && !same_names(expression->names[known], name))
        known++;
    if (known < arrlenu(expression->names))
        pattern_destroy(name);
    else
        arrput(expression->names, name);
    if (known == MOST_NAMES)
        return fail(reader->err, "the expression has more than %d names", MOST_NAMES);
    int place = add_node(reader, OP_NAME, NO_NODE, NO_NODE, NO_NODE);
    if (place != NO_NODE)
        node_at(reader, place)->name = known;
    return place;
}

static int read_element(struct reader *reader, enum gate_element *element)
{
    skip_blanks(&reader->text);
    size_t length = word_length(reader->text, false);
    char *word = text_format("%.*s", (int)length, reader->text);
    *element = element_named(word);
    free(word);
    if (*element == ELEMENT_UNKNOWN) {
        return fail_expecting("a type (double, float, int, long, short, char, byte, int8 to uint64)",
                              reader->text, reader->err);
    }
    reader->text += length;
    return 0;
}

// NOLINTBEGIN(misc-no-recursion): MOST_DEPTH bounds it
static int read_choice(struct reader *reader);

/* After the brace. The type that follows converts the items, where a cast would read their bytes anew. */
static int read_list(struct reader *reader)
{
    int list = add_node(reader, OP_LIST, NO_NODE, NO_NODE, NO_NODE);
    while (list != NO_NODE && !take_token(&reader->text, "}")) {
        if (node_at(reader, list)->items && !take_token(&reader->text, ","))
            return fail_expecting("a comma or }", reader->text, reader->err);
        int item = read_choice(reader);
        if (item == NO_NODE)
            return NO_NODE;
        arrput(node_at(reader, list)->items, item);
        list = stand_on(reader, list, item);
    }
    if (list != NO_NODE && take_word(&reader->text, "as") &&
        read_element(reader, &node_at(reader, list)->element) < 0)
        return NO_NODE;
    return list;
}

static int read_call(struct reader *reader)
{
    const struct function *function = FUNCTIONS;
    while (function < FUNCTIONS + COUNT_OF(FUNCTIONS) && !take_word(&reader->text, function->name))
        function++;
    if (function == FUNCTIONS + COUNT_OF(FUNCTIONS))
        return fail_expecting("a function (abs, isnan, size, count, min, max, sum)", reader->text,
                              reader->err);
    take_token(&reader->text, "(");
    int first = read_choice(reader);
    if (first != NO_NODE && function->of_two != OP_CONSTANT && take_token(&reader->text, ","))
        return close_with(reader, ")", add_binary(reader, function->of_two, first, read_choice(reader)));
    return close_with(reader, ")", add_unary(reader, function->of_one, first));
}

static int read_primary(struct reader *reader)
{
    if (take_token(&reader->text, "("))
        return close_with(reader, ")", read_choice(reader));
    if (take_token(&reader->text, "{"))
        return read_list(reader);
    const char *text = reader->text;
    if (pattern_starts_channel(text))
        return read_name(reader);
    if (isdigit((unsigned char)text[text[0] == '.']))
        return read_number(reader);
    if (*text == '"' || *text == '\'')
        return read_string(reader);
    const char *after_word = text + word_length(text, false);
    if (after_word == text)
        return fail_expecting("a number, a string or a name", text, reader->err);
    if (take_token(&after_word, "("))
        return read_call(reader);
    if (*after_word != '[' && take_word(&reader->text, "nan"))
        return add_constant(reader, value_of_real(NAN));
    if (*after_word != '[' && take_word(&reader->text, "inf"))
        return add_constant(reader, value_of_real(INFINITY));
    return read_name(reader);
}

/* After the bracket. */
static int read_subscript(struct reader *reader, int array)
{
    int start = NO_NODE;
    int end = NO_NODE;
    if (take_token(&reader->text, "*"))
        return add_node(reader, OP_SLICE, array, start, end);
    if (!take_token(&reader->text, "..")) {
        start = read_choice(reader);
        if (start == NO_NODE || !take_token(&reader->text, ".."))
            return add_binary(reader, OP_ELEMENT, array, start);
    }
    skip_blanks(&reader->text);
    if (*reader->text != ']' && (end = read_choice(reader)) == NO_NODE)
        return NO_NODE;
    return add_node(reader, OP_SLICE, array, start, end);
}

static int read_postfix(struct reader *reader)
{
    int place = read_primary(reader);
    while (place != NO_NODE) {
        if (take_token(&reader->text, "[")) {
            place = close_with(reader, "]", read_subscript(reader, place));
        } else if (take_word(&reader->text, "as")) {
            place = add_unary(reader, OP_CAST, place);
            if (place != NO_NODE && read_element(reader, &node_at(reader, place)->element) < 0)
                return NO_NODE;
        } else {
            break;
        }
    }
    return place;
}

static int read_deeper(struct reader *reader, int (*read)(struct reader *reader))
{
    if (reader->depth == MOST_DEPTH)
        return fail_too_deep(reader);
    reader->depth++;
    int place = read(reader);
    reader->depth--;
    return place;
}

static int read_unary(struct reader *reader)
{
    if (take_token(&reader->text, "+"))
        return read_deeper(reader, read_unary);
    if (take_token(&reader->text, "-"))
        return add_unary(reader, OP_NEGATE, read_deeper(reader, read_unary));
    if (take_token(&reader->text, "!"))
        return add_unary(reader, OP_NOT, read_deeper(reader, read_unary));
    if (take_token(&reader->text, "~"))
        return add_unary(reader, OP_COMPLEMENT, read_deeper(reader, read_unary));
    return read_deeper(reader, read_postfix);
}

static const struct binary_operator *next_operator(struct reader *reader)
{
    skip_blanks(&reader->text);
    for (size_t i = 0; i < COUNT_OF(BINARY_OPERATORS); i++) {
        if (text_starts_with(reader->text, BINARY_OPERATORS[i].token))
            return &BINARY_OPERATORS[i];
    }
    return NULL;
}

static int read_binary(struct reader *reader, int least_precedence)
{
    int left = read_unary(reader);
    while (left != NO_NODE) {
        const struct binary_operator *next = next_operator(reader);
        if (!next || next->precedence < least_precedence)
            break;
        reader->text += strlen(next->token);
        left = add_binary(reader, next->operation, left, read_binary(reader, next->precedence + 1));
    }
    return left;
}

static int read_choice(struct reader *reader)
{
    int condition = read_binary(reader, 0);
    if (condition == NO_NODE || !take_token(&reader->text, "?"))
        return condition;
    int if_true = close_with(reader, ":", read_deeper(reader, read_choice));
    int if_false = if_true == NO_NODE ? NO_NODE : read_deeper(reader, read_choice);
    return if_false == NO_NODE ? NO_NODE : add_node(reader, OP_CHOICE, condition, if_true, if_false);
}
// NOLINTEND(misc-no-recursion)

struct expression *expression_read(const char **text, struct error *err)
{
    struct reader reader = {.text = *text, .expression = NEW(struct expression), .err = err};
    reader.expression->root = read_choice(&reader);
    if (reader.expression->root == NO_NODE) {
        expression_destroy(reader.expression);
        return NULL;
    }
    *text = reader.text;
    skip_blanks(text);
    return reader.expression;
}

struct expression *expression_parse(const char *text, struct error *err)
{
    struct expression *expression = expression_read(&text, err);
    if (expression && *text) {
        fail_expecting(*text == '=' ? "== for a comparison" : "an operator", text, err);
        expression_destroy(expression);
        return NULL;
    }
    return expression;
}

void expression_destroy(struct expression *expression)
{
    if (!expression)
        return;
    FOR_EACH (node, expression->nodes) {
        arrfree(node->items);
        value_free(&node->constant);
    }
    FOR_EACH (name, expression->names)
        pattern_destroy(*name);
    arrfree(expression->nodes);
    arrfree(expression->names);
    free(expression);
}

const struct pattern *const *expression_names(const struct expression *expression)
{
    return (const struct pattern *const *)expression->names;
}

const struct pattern *expression_sole_name(const struct expression *expression)
{
    const struct expression_node *root = &expression->nodes[expression->root];
    return root->operation == OP_NAME ? expression->names[root->name] : NULL;
}
