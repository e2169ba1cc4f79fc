#include "lang/luna/machine/main_arguments.h"

#include "base/text.h"
#include "lang/luna/machine/evaluate.h"
#include "lang/luna/syntax/tree.h"

enum {
    DECIMAL = 10
};

/* Returns what is wrong with the word, or NULL. */
static const char *read_word(enum luna_parameter_type type, const char *word, struct operand *value)
{
    char *end = NULL;
    if (type == LUNA_PARAMETER_INT) {
        long long integer = strtoll(word, &end, DECIMAL);
        if (integer < INT32_MIN || integer > INT32_MAX)
            return "is out of the range of an int";
        *value = int_operand((int32_t)integer);
    } else if (type == LUNA_PARAMETER_REAL) {
        *value = real_operand(strtod(word, &end));
    } else {
        *value = string_operand(word);
    }
    return end == word ? "is not a number" : NULL;
}

struct operand *read_main_arguments(const struct luna_sub *main_sub, int word_count, char **words,
                                    char **error)
{
    struct operand *values = NULL;
    for (int i = 0; i < arrlen(main_sub->parameters); i++) {
        const struct luna_parameter *parameter = &main_sub->parameters[i];
        struct operand value = int_operand(0);
        const char *fault = i < word_count ? read_word(parameter->type, words[i], &value) : "is missing";
        arrput(values, value);
        if (!fault || *error)
            continue;
        *error = text_format("argument %d of the program (%s %s) %s", i + 1,
                             luna_parameter_type_text(parameter->type),
                             parameter->name ? parameter->name : "parameter", fault);
        if (i < word_count)
            text_append(error, ": \"%s\"", words[i]);
        else
            text_append(error, ": give it after the program's name");
    }
    return values;
}
