#include "debug/language/value.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    HEX_BASE = 16
};

static const char HEX_DIGITS[] = "0123456789abcdef";

json_t *bytes_to_json(const void *bytes, size_t size)
{
    char *hex = allocate(size + 1, 2);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = ((const unsigned char *)bytes)[i];
        hex[2 * i] = HEX_DIGITS[byte / HEX_BASE];
        hex[2 * i + 1] = HEX_DIGITS[byte % HEX_BASE];
    }
    json_t *json = json_stringn_nocheck(hex, 2 * size);
    free(hex);
    return json;
}

static int digit_value(char digit)
{
    const char *found = memchr(HEX_DIGITS, tolower((unsigned char)digit), HEX_BASE);
    return found ? (int)(found - HEX_DIGITS) : 0;
}

void *bytes_from_json(const json_t *hex, size_t *size)
{
    const char *digits = json_string_value(hex);
    *size = json_string_length(hex) / 2;
    unsigned char *bytes = allocate(*size + 1, 1);
    for (size_t i = 0; i < *size; i++)
        bytes[i] = (unsigned char)(digit_value(digits[2 * i]) * HEX_BASE + digit_value(digits[2 * i + 1]));
    return bytes;
}

static json_t *block_to_json(const struct gate_value *value, enum gate_element element, size_t most_bytes)
{
    json_t *json = json_pack("{sI}", "size", (json_int_t)value->size);
    if (element != ELEMENT_UNKNOWN)
        json_object_set_new(json, "element", json_string(element_name(element)));
    size_t told = value->size <= most_bytes ? value->size : most_bytes - most_bytes % element_size(element);
    json_object_set_new(json, "hex", bytes_to_json(value->bytes, value->bytes ? told : 0));
    return json;
}

static json_t *string_to_json(const struct gate_value *value, size_t most_bytes)
{
    if (value->size == 0)
        return json_string("");
    bool is_whole = value->bytes && value->size <= most_bytes && !memchr(value->bytes, 0, value->size);
    json_t *json = is_whole ? json_stringn(value->bytes, value->size) : NULL;
    return json ? json : block_to_json(value, ELEMENT_CHAR, most_bytes);
}

static json_t *real_to_json(double real)
{
    if (isfinite(real))
        return json_real(real);
    if (isnan(real))
        return json_pack("{ss}", "real", "nan");
    return json_pack("{ss}", "real", real < 0 ? "-inf" : "inf");
}

json_t *value_to_json(const struct gate_value *value, size_t most_bytes)
{
    switch (value->type) {
    case GATE_INT:
        return json_integer(value->integer);
    case GATE_REAL:
        return real_to_json(value->real);
    case GATE_STRING:
        return string_to_json(value, most_bytes);
    case GATE_BLOCK:
        return block_to_json(value, value->element, most_bytes);
    default:
        return json_null();
    }
}

struct gate_value value_from_json(const json_t *json)
{
    if (json_is_integer(json))
        return value_of_int(json_integer_value(json));
    if (json_is_real(json))
        return value_of_real(json_real_value(json));
    if (json_is_string(json)) {
        return value_copy(&(struct gate_value){
            .type = GATE_STRING, .bytes = json_string_value(json), .size = json_string_length(json)});
    }
    const char *special = json_string_value(json_object_get(json, "real"));
    if (special)
        return value_of_real(strtod(special, NULL));
    if (!json_object_get(json, "size"))
        return (struct gate_value){0};
    struct gate_value block = {.type = GATE_BLOCK,
                               .element = element_named(json_string_value(json_object_get(json, "element")))};
    block.bytes = bytes_from_json(json_object_get(json, "hex"), &block.size);
    return block;
}

bool value_is_cut(const json_t *json)
{
    json_int_t told = (json_int_t)json_string_length(json_object_get(json, "hex")) / 2;
    return told < json_integer_value(json_object_get(json, "size"));
}

struct gate_value value_copy(const struct gate_value *value)
{
    struct gate_value copy = *value;
    bool has_bytes = (value->type == GATE_STRING || value->type == GATE_BLOCK) && value->bytes;
    copy.bytes = has_bytes ? memcpy(allocate(value->size + 1, 1), value->bytes, value->size) : NULL;
    return copy;
}

void value_free(struct gate_value *value)
{
    free((void *)value->bytes);
    *value = (struct gate_value){0};
}
