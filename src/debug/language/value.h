/* Values, as JSON and as words.
 *
 * In JSON an int, a finite real or a string is itself. Otherwise it is an object:
 *   {"real": "nan" | "inf" | "-inf"}
 *   {"size": BYTES, "element": "double", "hex": "..."}   a block; `element` is left out if it is unknown, and
 *                                                        `hex` may hold only the first bytes, or none
 * An unset value is null. */
#pragma once

#include <jansson.h>

#include "gate/terms.h"

enum {
    /* Of a block in an event or a description. */
    PREVIEW_BYTES = 128
};

json_t *value_to_json(const struct gate_value *value, size_t most_bytes);

/* It allocates the bytes, which value_free() frees. A block that was cut has the size of what is there. */
struct gate_value value_from_json(const json_t *json);
struct gate_value value_copy(const struct gate_value *value);
void value_free(struct gate_value *value);

/* 42, 0.5, "text", {1, 2, 3, ...} (100 doubles) or block of 800 bytes. The caller frees it. */
char *value_words(const json_t *json);

/* ELEMENT_UNKNOWN for a word that names none. It also knows C's names, such as int and long. */
enum gate_element element_named(const char *word);
const char *element_name(enum gate_element element);
size_t element_size(enum gate_element element);
