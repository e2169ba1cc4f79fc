#include <float.h>
#include <stdio.h>
#include <string.h>

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/syntax/operators.h"
#include "lang/luna/syntax/tree.h"

enum {
    LONGEST_TEXT = 1 << 20 /* `let` names can repeat a long string very many times */
};

const char *luna_parameter_type_text(enum luna_parameter_type type)
{
    static const char *const words[] = {
        [LUNA_PARAMETER_INT] = "int",     [LUNA_PARAMETER_REAL] = "real", [LUNA_PARAMETER_STRING] = "string",
        [LUNA_PARAMETER_VALUE] = "value", [LUNA_PARAMETER_NAME] = "name",
    };
    return words[type];
}

static void put(char **out, const char *text)
{
    for (; *text; text++)
        arrput(*out, *text);
}

static void put_and_free(char **out, char *text)
{
    put(out, text);
    free(text);
}

/* With the fewest decimals that give the same value, as the language has no exponents. */
static char *real_text(double value)
{
    for (int decimals = 1;; decimals++) {
        char *text = text_format("%.*f", decimals, value);
        if (strtod(text, NULL) == value || decimals > DBL_MANT_DIG - DBL_MIN_EXP)
            return text;
        free(text);
    }
}

static void put_string(char **out, const char *value)
{
    static const char escaped[] = "\n\t\r\b\f\"\\";
    static const char escapes[] = "ntrbf\"\\";
    arrput(*out, '"');
    for (; *value; value++) {
        const char *special = strchr(escaped, *value);
        if (special)
            arrput(*out, '\\');
        arrput(*out, special ? escapes[special - escaped] : *value);
    }
    arrput(*out, '"');
}

static enum luna_precedence precedence_of(const struct luna_expression *node)
{
    if (node->kind == LUNA_BINARY)
        return luna_operator_precedence(node->operation);
    return node->kind == LUNA_CONDITIONAL ? LUNA_PRECEDENCE_CONDITIONAL : LUNA_PRECEDENCE_PRIMARY;
}

// NOLINTBEGIN(misc-no-recursion): bounds.h limits the depth

static void put_node(char **out, const struct luna_expression *node);

static void put_between(char **out, const char *before, const struct luna_expression *node, const char *after)
{
    put(out, before);
    put_node(out, node);
    put(out, after);
}

static void put_operand(char **out, const struct luna_expression *node, enum luna_precedence weakest)
{
    if (precedence_of(node) < weakest)
        put_between(out, "(", node, ")");
    else
        put_node(out, node);
}

static const char *cast_opening(enum luna_type type)
{
    if (type == LUNA_TYPE_STRING)
        return "string(";
    return type == LUNA_TYPE_INT ? "int(" : "real(";
}

static void put_node(char **out, const struct luna_expression *node)
{
    if (arrlen(*out) > LONGEST_TEXT) {
        put(out, "...");
        return;
    }
    switch (node->kind) {
    case LUNA_INT_LITERAL:
        put_and_free(out, text_format("%d", node->integer));
        break;
    case LUNA_REAL_LITERAL:
        put_and_free(out, real_text(node->real));
        break;
    case LUNA_STRING_LITERAL:
        put_string(out, node->text);
        break;
    case LUNA_REF:
        put(out, node->text);
        FOR_EACH (index, node->operands)
            put_between(out, "[", *index, "]");
        break;
    case LUNA_NEGATION:
        put(out, "-");
        put_operand(out, node->operands[0], LUNA_PRECEDENCE_PRIMARY);
        break;
    case LUNA_CAST:
        put_between(out, cast_opening(node->type), node->operands[0], ")");
        break;
    case LUNA_BINARY:
        put_operand(out, node->operands[0], precedence_of(node));
        put_and_free(out, text_format(" %s ", luna_operator_text(node->operation)));
        put_operand(out, node->operands[1], precedence_of(node) + 1);
        break;
    case LUNA_CONDITIONAL:
        put_operand(out, node->operands[0], LUNA_PRECEDENCE_OR);
        put_between(out, " ? ", node->operands[1], " : ");
        put_operand(out, node->operands[2], LUNA_PRECEDENCE_OR);
        break;
    }
}

// NOLINTEND(misc-no-recursion)

char *luna_expression_text(const struct luna_expression *expression)
{
    char *out = NULL;
    put_node(&out, expression);
    arrput(out, '\0');
    char *text = text_copy(out);
    arrfree(out);
    return text;
}
