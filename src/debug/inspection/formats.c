#include "debug/inspection/formats.h"

#include "base/text.h"
#include "debug/language/pattern.h"
#include "debug/language/print_format.h"
#include "debug/language/value.h"
#include "debug/session/subject.h"
#include "debug/session/wording.h"

json_t *session_formats(struct session *session)
{
    static const char KEY = 0;
    json_t **formats = session_memory(session, &KEY);
    if (!*formats)
        *formats = json_array();
    return *formats;
}

void request_formats(struct session *session, json_t *request)
{
    json_object_set_new(request, "formats", json_deep_copy(session_formats(session)));
}

char *shown_value_words(const json_t *datum, size_t most_elements)
{
    const json_t *fields = json_object_get(datum, "formatted");
    return fields ? formatted_words(fields, most_elements)
                  : value_words_up_to(json_object_get(datum, "value"), most_elements);
}

static struct print_format *format_for(struct session *session, const json_t *datum)
{
    struct error ignored;
    const json_t *formats = session_formats(session);
    struct print_format *format = NULL;
    for (size_t i = json_array_size(formats); !format && i > 0; i--) {
        const json_t *candidate = json_array_get(formats, i - 1);
        struct pattern *pattern = pattern_parse(member_text(candidate, "pattern"), &ignored);
        if (pattern && subject_fits(datum, pattern))
            format = print_format_parse(member_text(candidate, "format"), &ignored);
        pattern_destroy(pattern);
    }
    return format;
}

void datum_apply_format(struct session *session, json_t *datum)
{
    const json_t *told = json_object_get(datum, "value");
    if (!json_object_get(told, "size") || value_is_cut(told))
        return;
    struct print_format *format = format_for(session, datum);
    if (!format)
        return;
    struct gate_value value = value_from_json(told);
    json_object_set_new(datum, "formatted", print_format_apply(format, &value, PREVIEW_BYTES));
    value_free(&value);
    print_format_destroy(format);
}

char *formatted_datum_words(struct session *session, const json_t *datum)
{
    json_t *copy = json_copy((json_t *)datum);
    datum_apply_format(session, copy);
    bool has_format = json_object_get(copy, "formatted") != NULL;
    char *words = has_format ? datum_name(copy) : datum_words(copy);
    if (has_format) {
        char *shown = shown_value_words(copy, LISTED_ELEMENTS);
        text_append(&words, " = %s", shown);
        free(shown);
    }
    json_decref(copy);
    return words;
}
