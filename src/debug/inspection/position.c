#include "debug/inspection/position.h"

#include <ctype.h>

#include "base/text.h"
#include "debug/language/scanning.h"
#include "debug/session/wording.h"

json_t *position_ask(struct session *session, const json_t *ranks, struct error *err)
{
    json_t *folded = job_ask_guests(session_job(session), json_pack("{ss}", "op", "position"), ranks);
    if (folded_require_success(folded, err) == 0)
        return folded;
    json_decref(folded);
    return NULL;
}

static json_t *parameter_value(const json_t *data, const char *word)
{
    for (size_t i = 0; i < json_array_size(data); i++) {
        const json_t *datum = json_array_get(data, i);
        json_t *value = json_object_get(datum, "value");
        if (text_equal(member_text(datum, "parameter"), word))
            return value ? value : json_null();
    }
    return NULL;
}

json_t *local_value(const json_t *computation, const char *word)
{
    json_t *value = json_object_get(json_object_get(computation, "variables"), word);
    value = value ? value : parameter_value(json_object_get(computation, "inputs"), word);
    return value ? value : parameter_value(json_object_get(computation, "outputs"), word);
}

/* NULL unless all that have the name agree. */
static const json_t *common_int(const json_t *position, const char *word)
{
    const json_t *common = NULL;
    for (size_t i = 0; folded_item(position, i); i++) {
        const json_t *value = local_value(folded_item(position, i), word);
        if (value && (!json_is_integer(value) || (common && !json_equal(common, value))))
            return NULL;
        common = value ? value : common;
    }
    return common;
}

static size_t token_length(const char *text)
{
    if (*text == '"' || *text == '\'')
        return quoted_length(text);
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length ? length : 1;
}

/* It asks for the position only when it is needed. */
static const json_t *index_value(const struct invocation *invocation, json_t **position, const char *text)
{
    size_t length = word_length(text, false);
    if (length == 0 || text[length] == '(' || text[length] == '[' ||
        session_state(invocation->session) == JOB_ENDED)
        return NULL;
    if (!*position)
        *position = position_ask(invocation->session, invocation->ranks, &(struct error){0});
    char *word = text_format("%.*s", (int)length, text);
    const json_t *value = common_int(*position, word);
    free(word);
    return value;
}

static void append_bytes(char **vector, const char *bytes, size_t size)
{
    memcpy(arraddnptr(*vector, size), bytes, size);
}

char *position_expand(const struct invocation *invocation, const char *text, struct error *err)
{
    char *expanded = session_expand(invocation->session, text, err);
    if (!expanded)
        return NULL;
    json_t *position = NULL;
    char *bytes = NULL;
    int depth = 0;
    for (const char *at = expanded; *at; at += token_length(at)) {
        depth += (*at == '[') - (*at == ']');
        const json_t *value = depth > 0 ? index_value(invocation, &position, at) : NULL;
        char *number = value ? text_format("(%lld)", (long long)json_integer_value(value)) : NULL;
        append_bytes(&bytes, number ? number : at, number ? strlen(number) : token_length(at));
        free(number);
    }
    arrput(bytes, '\0');
    char *result = text_copy(bytes);
    arrfree(bytes);
    json_decref(position);
    free(expanded);
    return result;
}

struct pattern *position_parse_pattern(const struct invocation *invocation, const char *text,
                                       struct error *err)
{
    char *expanded = position_expand(invocation, text, err);
    struct pattern *pattern = expanded ? pattern_parse(expanded, err) : NULL;
    free(expanded);
    return pattern;
}
