/* The checks and conversions behind class DF. A failure here becomes a `crash` finding at the user's line. */
#include <parlens/luna/internal/fragment.h>

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
    SHOWN_CHARACTERS = 40
};

static char *describe_contents(struct parlens_flow_value value)
{
    switch (value.type) {
    case PARLENS_FLOW_INT:
        return text_format("holds the int %" PRId64, value.as.integer);
    case PARLENS_FLOW_REAL:
        return text_format("holds the real %g", value.as.real);
    case PARLENS_FLOW_STRING:
        return text_format("holds the string \"%.*s%s\"", SHOWN_CHARACTERS, (char *)parlens_flow_bytes(value),
                           parlens_flow_size(value) > SHOWN_CHARACTERS + 1 ? "..." : "");
    case PARLENS_FLOW_BLOCK:
        return text_format("holds a block of %zu bytes", parlens_flow_size(value));
    default:
        return text_copy("is not set");
    }
}

static _Noreturn void refuse(const struct luna_fragment *fragment, const char *method, const char *wanted)
{
    parlens_flow_fail("%s needs %s, but %s %s", method, wanted,
                      fragment->argument ? fragment->argument : "the fragment",
                      describe_contents(fragment->value));
}

static bool fits_int(long double number)
{
    return number > (long double)INT_MIN - 1 && number < (long double)INT_MAX + 1;
}

void luna_fragment_rename(struct luna_fragment *fragment, const char *name)
{
    char *copy = text_copy(name);
    free(fragment->name);
    fragment->name = copy;
}

double luna_fragment_real(const struct luna_fragment *fragment, const char *method)
{
    if (fragment->value.type == PARLENS_FLOW_INT)
        return (double)fragment->value.as.integer;
    if (fragment->value.type != PARLENS_FLOW_REAL)
        refuse(fragment, method, "a number");
    return fragment->value.as.real;
}

int luna_fragment_int(const struct luna_fragment *fragment, const char *method)
{
    double number = luna_fragment_real(fragment, method);
    if (!fits_int(number))
        refuse(fragment, method, "a number that fits an int");
    return (int)number;
}

const char *luna_fragment_string(const struct luna_fragment *fragment, const char *method)
{
    if (fragment->value.type != PARLENS_FLOW_STRING)
        refuse(fragment, method, "a string");
    return parlens_flow_bytes(fragment->value);
}

double luna_fragment_parse(const struct luna_fragment *fragment, const char *method)
{
    if (fragment->value.type != PARLENS_FLOW_STRING)
        return luna_fragment_real(fragment, method);
    const char *text = parlens_flow_bytes(fragment->value);
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text)
        refuse(fragment, method, "a number");
    return number;
}

size_t luna_fragment_size(const struct luna_fragment *fragment, const char *method)
{
    if (luna_fragment_has_buffer(fragment))
        return parlens_flow_size(fragment->value);
    if (fragment->value.type == PARLENS_FLOW_UNSET)
        refuse(fragment, method, "a value");
    return fragment->value.type == PARLENS_FLOW_INT ? sizeof(int) : sizeof(double);
}

void *luna_fragment_elements(const struct luna_fragment *fragment, size_t element_size, const char *method)
{
    if (!luna_fragment_has_buffer(fragment))
        refuse(fragment, method, "a block");
    if (parlens_flow_size(fragment->value) % element_size != 0)
        refuse(fragment, method, text_format("a whole number of %zu-byte elements", element_size));
    return parlens_flow_bytes(fragment->value);
}

void *luna_fragment_object(const struct luna_fragment *fragment, size_t size, const char *method)
{
    if (fragment->value.type != PARLENS_FLOW_BLOCK || parlens_flow_size(fragment->value) != size)
        refuse(fragment, method, text_format("a block of %zu bytes", size));
    return parlens_flow_bytes(fragment->value);
}

struct parlens_flow_value luna_checked_block(size_t count, size_t element_size)
{
    /* Such a count was negative before it became a size_t. */
    if (count > PTRDIFF_MAX / element_size)
        parlens_flow_fail("create() is asked for %td elements of size %zu", (ptrdiff_t)count, element_size);
    return parlens_flow_block(count * element_size);
}

struct parlens_flow_value luna_checked_int(long double number)
{
    if (!fits_int(number))
        parlens_flow_fail("%.0Lf does not fit a fragment's int, which has 32 bits", number);
    return parlens_flow_int((int)number);
}

static int compare(double left, const char *operation, double right)
{
    if (operation[0] == '&')
        return left != 0 && right != 0;
    if (operation[0] == '|')
        return left != 0 || right != 0;
    if (operation[0] == '!')
        return left != right;
    return (strchr(operation, '<') && left < right) || (strchr(operation, '>') && left > right) ||
           (strchr(operation, '=') && left == right);
}

/* It is done in 64 bits and then wraps around, as the language's own arithmetic does. */
static int32_t calculate_ints(int64_t left, char operation, int64_t right)
{
    if (operation == '+')
        return (int32_t)(left + right);
    if (operation == '-')
        return (int32_t)(left - right);
    if (operation == '*')
        return (int32_t)(left * right);
    if (right == 0)
        parlens_flow_fail("the int %" PRId64 " is divided by zero", left);
    return (int32_t)(operation == '/' ? left / right : left % right);
}

static double calculate_reals(double left, char operation, double right)
{
    if (operation == '+')
        return left + right;
    if (operation == '-')
        return left - right;
    return operation == '*' ? left * right : left / right;
}

struct parlens_flow_value luna_fragment_combine(const struct luna_fragment *left, const char *operation,
                                                const struct luna_fragment *right)
{
    double first = luna_fragment_real(left, operation);
    double second = luna_fragment_real(right, operation);
    char sign = operation[0];
    if (!strchr("+-*/%", sign))
        return parlens_flow_int(compare(first, operation, second));
    if (sign == '%' || (left->value.type == PARLENS_FLOW_INT && right->value.type == PARLENS_FLOW_INT))
        return parlens_flow_int(
            calculate_ints(luna_fragment_int(left, operation), sign, luna_fragment_int(right, operation)));
    return parlens_flow_real(calculate_reals(first, sign, second));
}
