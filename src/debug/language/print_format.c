#include "debug/language/print_format.h"

#include "base/text.h"
#include "debug/language/expression.h"
#include "debug/language/scanning.h"
#include "debug/language/value.h"

enum {
    MOST_FIELDS = 64
};

static const char VALUE_WORD[] = "value";

struct field {
    char *label; /* or NULL */
    struct expression *expression;
};

struct print_format {
    struct field *fields; /* a vector */
};

static char *read_label(const char **text)
{
    skip_blanks(text);
    const char *start = *text;
    size_t length = word_length(start, false);
    const char *after = start + length;
    if (length == 0 || !take_token(&after, "=") || *after == '=')
        return NULL;
    *text = after;
    return text_format("%.*s", (int)length, start);
}

static struct expression *read_of_value(const char **text, struct error *err)
{
    const char *after = *text;
    if (!take_word(&after, "as"))
        return expression_read(text, err);
    char *longer = text_format("%s %s", VALUE_WORD, *text);
    const char *rest = longer;
    struct expression *expression = expression_read(&rest, err);
    if (expression)
        *text += strlen(*text) - strlen(rest);
    free(longer);
    return expression;
}

static int read_field(const char **text, struct print_format *format, struct error *err)
{
    if (arrlen(format->fields) == MOST_FIELDS)
        return fail(err, "a format has at most %d parts", MOST_FIELDS);
    struct field field = {.label = read_label(text)};
    field.expression = read_of_value(text, err);
    arrput(format->fields, field);
    if (!field.expression)
        return -1;
    const struct pattern *const *names = expression_names(field.expression);
    for (ptrdiff_t i = 0; i < arrlen(names); i++) {
        if (!text_equal(names[i]->word, VALUE_WORD))
            return fail(err, "a format knows no name but `value`, and so not %s; try `as double`",
                        names[i]->word);
    }
    return 0;
}

struct print_format *print_format_parse(const char *text, struct error *err)
{
    struct print_format *format = NEW(struct print_format);
    int status = 0;
    do {
        status = read_field(&text, format, err);
    } while (status == 0 && take_token(&text, ","));
    if (status == 0 && *text)
        status = fail_expecting("a comma", text, err);
    if (status == 0)
        return format;
    print_format_destroy(format);
    return NULL;
}

void print_format_destroy(struct print_format *format)
{
    if (!format)
        return;
    FOR_EACH (field, format->fields) {
        free(field->label);
        expression_destroy(field->expression);
    }
    arrfree(format->fields);
    free(format);
}

static int resolve(void *subject, size_t place, const struct pattern *name, struct gate_value *value,
                   size_t *indices_used, struct error *err)
{
    (void)place, (void)name, (void)err;
    *value = *(const struct gate_value *)subject;
    *indices_used = 0;
    return 0;
}

json_t *print_format_apply(const struct print_format *format, const struct gate_value *value,
                           size_t most_bytes)
{
    json_t *fields = json_array();
    struct gate_value subject = *value;
    FOR_EACH (field, format->fields) {
        json_t *shown = json_pack("{ss*}", "label", field->label);
        struct gate_value result;
        struct error err;
        if (expression_evaluate(field->expression, (struct expression_scope){resolve, &subject}, &result,
                                &err) < 0)
            json_object_set_new(shown, "problem", json_string(err.text));
        else
            json_object_set_new(shown, "value", value_to_json(&result, most_bytes));
        value_free(&result);
        json_array_append_new(fields, shown);
    }
    return fields;
}

static char *field_words(const json_t *field, size_t most_elements)
{
    const char *label = json_string_value(json_object_get(field, "label"));
    const char *problem = json_string_value(json_object_get(field, "problem"));
    char *value = problem ? text_format("<%s>", problem)
                          : value_words_up_to(json_object_get(field, "value"), most_elements);
    char *words = label ? text_format("%s = %s", label, value) : text_copy(value);
    free(value);
    return words;
}

char *formatted_words(const json_t *fields, size_t most_elements)
{
    const json_t *first = json_array_get(fields, 0);
    if (json_array_size(fields) == 1 && !json_object_get(first, "label"))
        return field_words(first, most_elements);
    char *words = text_copy("{");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        char *field = field_words(json_array_get(fields, i), most_elements);
        text_append(&words, "%s%s", i ? ", " : "", field);
        free(field);
    }
    text_append(&words, "}");
    return words;
}
