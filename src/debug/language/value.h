/* Values, as JSON and as words.
 *
 * In JSON an int, a finite real or a string is itself. Otherwise it is an object:
 *   {"real": "nan" | "inf" | "-inf"}
 *   {"size": BYTES, "element": "double", "hex": "..."}   a block; `element` is left out if it is unknown, and
 *                                                        `hex` may hold only the first bytes, or none
 * An unset value is null. A string that is cut, or that JSON cannot hold, travels as a block of chars. */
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
/* Whether it is a block of which bytes were left out. */
bool value_is_cut(const json_t *json);
struct gate_value value_copy(const struct gate_value *value);
void value_free(struct gate_value *value);

/* As a string of hex digits. The caller frees the bytes. */
json_t *bytes_to_json(const void *bytes, size_t size);
void *bytes_from_json(const json_t *hex, size_t *size);

/* 42, 0.5, "text", {1, 2, 3, ...} (100 doubles) or block of 800 bytes. The caller frees it. */
char *value_words(const json_t *json);
char *value_words_of(const struct gate_value *value);
/* The same with up to so many elements of a block. */
char *value_words_up_to(const json_t *json, size_t most_elements);
/* As an expression that has this value; a block of unknown elements comes back as uint8. The caller frees it.
 */
char *value_literal(const json_t *json);

/* ELEMENT_UNKNOWN for a word that names none. It also knows C's names, such as int and long. */
enum gate_element element_named(const char *word);
const char *element_name(enum gate_element element);
size_t element_size(enum gate_element element);
bool element_is_real(enum gate_element element);

/* Of a block or a string. Unknown elements count as bytes. */
size_t element_count(const struct gate_value *block);
struct gate_value element_at(const struct gate_value *block, size_t place);
/* Converts a number as C does, except that a real which is too large becomes the largest int. */
void element_store(void *bytes, enum gate_element element, size_t place, const struct gate_value *number);

static inline struct gate_value value_of_int(int64_t integer)
{
    return (struct gate_value){.type = GATE_INT, .integer = integer};
}

static inline struct gate_value value_of_real(double real)
{
    return (struct gate_value){.type = GATE_REAL, .real = real};
}

static inline bool value_is_number(const struct gate_value *value)
{
    return value->type == GATE_INT || value->type == GATE_REAL;
}

static inline double value_as_real(const struct gate_value *number)
{
    return number->type == GATE_REAL ? number->real : (double)number->integer;
}

int64_t value_as_int(const struct gate_value *number);
