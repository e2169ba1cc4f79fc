#include "lang/luna/syntax/main_arguments.h"

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/syntax/tree.h"

enum {
    DECIMAL = 10
};

/* Returns what is wrong with the word, or NULL. */
static const char *read_word(enum luna_parameter_type type, const char *word,
                             struct luna_main_argument *value)
{
    char *end = NULL;
    if (type == LUNA_PARAMETER_INT) {
        long long integer = strtoll(word, &end, DECIMAL);
        if (integer < INT32_MIN || integer > INT32_MAX)
            return "is out of the range of an int";
        value->integer = (int32_t)integer;
    } else if (type == LUNA_PARAMETER_REAL) {
        value->real = strtod(word, &end);
    } else {
        value->text = word;
    }
    return end == word ? "is not a number" : NULL;
}

static char *describe_fault(const struct luna_sub *main_sub, int place, const char *fault, const char *word)
{
    const struct luna_parameter *parameter = &main_sub->parameters[place];
    char *error = text_format("argument %d of the program (%s %s) %s", place + 1,
                              luna_parameter_type_text(parameter->type),
                              parameter->name ? parameter->name : "parameter", fault);
    if (word)
        text_append(&error, ": \"%s\"", word);
    else
        text_append(&error, ": give it after the program's name");
    return error;
}

struct luna_main_argument *luna_read_main_arguments(const struct luna_sub *main_sub, char *const *words,
                                                    char **error)
{
    struct luna_main_argument *values = NULL;
    for (int i = 0; i < arrlen(main_sub->parameters); i++) {
        const char *word = *words ? *words++ : NULL;
        struct luna_main_argument value = {.text = ""};
        const char *fault = word ? read_word(main_sub->parameters[i].type, word, &value) : "is missing";
        arrput(values, value);
        if (fault && !*error)
            *error = describe_fault(main_sub, i, fault, word);
    }
    return values;
}
