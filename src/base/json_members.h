/* Members of a JSON object that may be missing, or of another type. */
#pragma once

#include <jansson.h>

/* Borrowed; or "". */
static inline const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Or 0. */
static inline json_int_t member_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}
